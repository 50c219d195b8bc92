import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { GroupCommit } from './group-commit.ts'

/** Each insert reads its bytes only when the test ends it, as a slow connection would. */
function slowStore() {
  const stored = []
  const waiting = []
  const commit = new GroupCommit((bytes) => new Promise((resolve, reject) => waiting.push({ bytes, resolve, reject })))
  const end = async (error) => {
    await setImmediate()
    const { bytes, resolve, reject } = waiting.shift()
    if (error) reject(error)
    else resolve(void stored.push(Buffer.from(bytes).toString()))
    await setImmediate()
    return bytes
  }
  return { add: (...rows) => commit.add(rows.map((row) => Buffer.from(row))), commit, end, stored }
}

test('rows that come during an insert go together into the next, and none overwrites another', async () => {
  const { add, end, stored } = slowStore()
  const added = [add('first ', 'group')]
  await setImmediate()
  added.push(add('a'), add('b', 'c'))
  await end()
  added.push(add('third'))
  await end()
  added.push(add('4'))
  await end()
  await end()
  expect(stored).toEqual(['first group', 'abc', 'third', '4'])
  expect(await Promise.all(added)).toEqual([true, true, true, true, true])
  expect(await add()).toBe(false)
})

test('a refused group fails only its own callers, and its bytes stay as they were', async () => {
  const { add, end, stored } = slowStore()
  const refused = expect(add('refused')).rejects.toThrow('away')
  const bytes = await end(new Error('away'))
  await refused
  const added = add('stored!')
  await end()
  await added
  expect(stored).toEqual(['stored!'])
  expect(Buffer.from(bytes).toString()).toBe('refused')
})

test('a row may be overwritten as soon as the next is asked for', async () => {
  const { commit, end, stored } = slowStore()
  const row = Buffer.alloc(2)
  function* rows() {
    for (const letter of 'abc') yield row.fill(letter)
  }
  const added = commit.add(rows())
  await end()
  await added
  expect(stored).toEqual(['aabbcc'])
})

test('much at once is split between rows, and acknowledged only when all of it is stored', async () => {
  const sizes = []
  const commit = new GroupCommit(async (bytes) => {
    await setImmediate()
    sizes.push(bytes.length / 2 ** 20)
  })
  await commit.add([12, 12, 12, 40, 1].map((megabytes) => Buffer.alloc(megabytes * 2 ** 20)))
  expect(sizes).toEqual([24, 12, 40, 1])
})
