import { expect, test } from 'vitest'
import { sampleFinding } from '../../test/store/samples.ts'
import { isNews } from './finding.ts'
import { latestOf, revise } from './revise.ts'

function changesWhen(gone, fresh) {
  const before = sampleFinding('gone', 'trace', gone)
  const current = [sampleFinding('fresh', 'trace', fresh)]
  const changes = revise({ published: new Map([['gone', before]]), current, isDisproved: () => true, familyOf: String })
  return changes.map((change) => [change.finding.id, change.change, isNews(change)])
}

test('a finding that tells of something else takes over from nothing: it alerts, and the other is retracted', () => {
  expect(changesWhen({ detector: 'runaway', kind: 'stalled' }, { detector: 'runaway', kind: 'step_limit' })).toEqual([
    ['fresh', 'new', true],
    ['gone', 'retracted', true],
  ])
})

test('a loop that turns out to be another sort of loop is superseded quietly', () => {
  const evidence = { type: 'repetition' }
  expect(changesWhen({ kind: 'spinning', evidence }, { kind: 'cycle', evidence })).toEqual([
    ['fresh', 'new', false],
    ['gone', 'superseded', false],
  ])
})

test('where two processes gave one revision to different states, the next revision settles it', () => {
  const states = [{ count: 3 }, { count: 8 }, { count: 8, status: 'retracted' }]
  const [early, full, retracted] = states.map((state) => sampleFinding('loop', 'trace', { revision: 4, ...state }))
  const after = (known, stored, current) => {
    const published = new Map([['loop', latestOf({ ...known }, { ...stored })]])
    return revise({ published, current, isDisproved: () => true, familyOf: String }).map(({ finding }) => finding)
  }
  for (const other of [early, retracted])
    for (const pair of [
      [full, other],
      [other, full],
    ]) {
      expect(after(...pair, [full])).toEqual([{ ...full, revision: 5 }])
      expect(after(...pair, [])).toMatchObject([{ status: 'retracted', revision: 5 }])
    }
  expect(after(full, full, [full])).toEqual([])
  expect(after({ ...full, revision: 5 }, early, [full])).toEqual([])
})
