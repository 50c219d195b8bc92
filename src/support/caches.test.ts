import { expect, test } from 'vitest'
import { Caches, perObject, perText } from './caches.ts'

function counted(growth?) {
  const computed = []
  return { computed, lengthOf: perText((text) => computed.push(text) && text.length, growth) }
}

test('a text is worked on once for each engine', () => {
  const { computed, lengthOf } = counted()
  const [one, other] = [new Caches(10_000), new Caches(10_000)]
  expect([lengthOf('abc', one), lengthOf('abc', one), lengthOf('abc', other)]).toEqual([3, 3, 3])
  expect(computed).toEqual(['abc', 'abc'])
})

test('all functions share one budget, and what is in use stays', () => {
  const [idle, used, filler] = [counted(), counted(), counted()]
  const caches = new Caches(10_000)
  idle.lengthOf('idle', caches)
  for (let n = 0; n < 200; n++) {
    used.lengthOf('used', caches)
    filler.lengthOf(`text ${n}`, caches)
  }
  idle.lengthOf('idle', caches)
  expect([idle.computed.length, used.computed.length]).toEqual([2, 1])
})

test('what would crowd out the rest is not kept', () => {
  const { computed, lengthOf } = counted(100)
  const caches = new Caches(10_000)
  for (const text of ['a', 'x'.repeat(100), 'x'.repeat(100), 'a']) lengthOf(text, caches)
  expect(computed.map(({ length }) => length)).toEqual([1, 100, 100])
})

test('an object keeps what was computed from it', () => {
  const copyOf = perObject((owner) => ({ ...owner }))
  const [owner, caches] = [{ a: 1 }, new Caches(0)]
  expect(copyOf(owner, caches)).toBe(copyOf(owner, caches))
  expect(copyOf({ a: 1 }, caches)).not.toBe(copyOf(owner, caches))
})
