import { expect, test } from 'vitest'
import { apiOf } from '../support/api.ts'
import { Script } from '../support/script.ts'
import { spanwatch, startServe } from '../support/serve.ts'

test('the verdict, the run and `show` tell the same story', async () => {
  const serve = await startServe({ config: { models: { enabled: false } } })
  const api = apiOf(serve)
  const run = new Script().user('Where is my order?')
  for (let count = 0; count < 3; count++)
    run.call('find_order', { order: 7 }, undefined, { error: 'Invalid arguments: order_id is required' })
  await serve.send(run.say(undefined, { error: 'The provider is down' }).end())

  const { stories, findings } = await api.get(`/traces/${run.traceId}/verdict?wait_ms=30000`)
  const idOf = (kind) => findings.find((finding) => finding.kind === kind).id
  expect(stories).toEqual([{ cause: idOf('bad_arguments'), consequences: [idOf('spinning'), idOf('crashed')] }])
  expect((await api.get(`/runs/${run.traceId}`)).stories).toEqual(stories)
  const { stdout } = await spanwatch(['show', run.traceId, ...serve.storage])
  expect(stdout).toMatch(/tool_use\/bad_arguments.*\n.* then loop\/spinning.*\n.* then completion\/crashed/)
})
