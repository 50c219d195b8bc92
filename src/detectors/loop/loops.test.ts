import { describe, expect, it } from 'vitest'
import { LOOPS } from '../../../test/support/looping-runs.ts'
import { loopsIn } from '../../../test/support/loops.ts'

describe.each(Object.entries(LOOPS))('%s', (_, cases) => {
  it.each(Object.entries(cases))('%s', async (_, [kind, run]) => {
    expect((await loopsIn(run())).map((finding) => finding.kind)).toEqual([kind])
  })
})
