import { describe, expect, it } from 'vitest'
import { realModels } from '../../../test/support/analyze.ts'
import { loopsIn } from '../../../test/support/loops.ts'
import { NOT_LOOPS } from '../../../test/support/sound-runs.ts'

describe.each(Object.entries(NOT_LOOPS))('%s', (_, cases) => {
  it.each(Object.entries(cases))('%s', async (_, run) => {
    expect((await loopsIn(run(), { models: realModels })).map(({ message }) => message)).toEqual([])
  })
})
