import { MessageChannel } from 'node:worker_threads'
import { expect, onTestFinished, test } from 'vitest'
import { isPassing, RetryableError } from '../errors.ts'
import { Channel } from './channel.ts'

function connectTo(api) {
  const { port1, port2 } = new MessageChannel()
  onTestFinished(() => port1.close())
  const errors = []
  const channel = new Channel(port1)
  channel.serve({}, (error) => errors.push(error))
  new Channel(port2).serve(api, (error) => errors.push(error))
  return { channel, errors }
}

test('calls arrive in order, with or without a reply', async () => {
  const heard = []
  const { channel } = connectTo({ note: (word) => heard.push(word) })
  channel.tell('note', 'a')
  expect(await Promise.all([channel.call('note', 'b'), channel.call('note', 'c')])).toEqual([2, 3])
  expect(heard).toEqual(['a', 'b', 'c'])
})

test('an error keeps its message and whether it passes, and one that nobody awaits is reported', async () => {
  const { channel, errors } = connectTo({
    down: () => Promise.reject(new RetryableError('Down.', 'unavailable')),
    wrong: () => JSON.parse('{'),
    uncloneable: () => () => {},
  })
  channel.tell('wrong')
  const [down, wrong, uncloneable] = await Promise.all(
    ['down', 'wrong', 'uncloneable'].map((name) => channel.call(name).catch((error) => error)),
  )
  expect([down.message, isPassing(down)]).toEqual(['Down.', true])
  expect([wrong.name, isPassing(wrong)]).toEqual(['SyntaxError', false])
  expect(uncloneable.message).toContain('could not be cloned')
  expect(errors).toEqual([expect.any(SyntaxError)])
})

test('closing rejects the calls under way, and later ones', async () => {
  const { channel } = connectTo({ never: () => new Promise(() => {}) })
  const waiting = channel.call('never')
  channel.close(new Error('Gone.'))
  await expect(waiting).rejects.toThrow('Gone.')
  await expect(channel.call('never')).rejects.toThrow('Gone.')
})
