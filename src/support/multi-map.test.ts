import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MultiMap } from './multi-map.ts'

test('it acts as a map of sets', () => {
  const few = fc.integer({ min: 0, max: 2 })
  const agrees = fc.property(
    fc.array(fc.tuple(fc.constantFrom('add', 'delete'), few, few), { size: 'medium' }),
    (steps) => {
      const map = new MultiMap()
      const sets = [new Set(), new Set(), new Set()]
      for (const [action, key, value] of steps) {
        map[action](key, value)
        sets[key][action](value)
        expect([...map.get(key)]).toEqual([...sets[key]])
        expect(map.count(key)).toBe(sets[key].size)
        for (const other of [0, 1, 2]) expect(map.has(key, other)).toBe(sets[key].has(other))
        expect([...map.entries()]).toHaveLength(sets.filter(({ size }) => size > 0).length)
      }
    },
  )
  fc.assert(agrees, { seed: 1 })
})
