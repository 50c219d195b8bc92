import { expect, test } from 'vitest'
import { sampleFinding } from '../../test/store/samples.ts'
import { isNews } from './finding.ts'
import { revise } from './revise.ts'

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
