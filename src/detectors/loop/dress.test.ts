import { expect, test } from 'vitest'
import { DRESS_NAMES, dressed } from '../../../test/support/dress.ts'
import { LOOPS } from '../../../test/support/looping-runs.ts'
import { loopsIn } from '../../../test/support/loops.ts'
import { NOT_LOOPS } from '../../../test/support/sound-runs.ts'

const listed = (groups) => Object.values(groups).flatMap(Object.entries)
const runs = [
  ...listed(LOOPS).map(([name, [, run]]) => ({ name, spans: run(), loops: true })),
  ...listed(NOT_LOOPS).map(([name, run]) => ({ name, spans: run(), loops: false })),
].map((run) => ({ ...run, spans: run.spans.say('That is all I have.').end() }))

test.each(DRESS_NAMES)('with %s, at most one loop verdict in twenty changes', async (dress) => {
  const changed = []
  for (const [index, spans] of dressed(
    dress,
    runs.map(({ spans }) => spans),
  ).entries())
    if ((await loopsIn(spans)).length > 0 !== runs[index].loops) changed.push(runs[index].name)
  expect(changed.length, changed.join('; ')).toBeLessThanOrEqual(runs.length / 20)
})
