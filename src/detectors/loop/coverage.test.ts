import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { each, repeated } from '../../../test/support/loops.ts'

const WISHES = ['Try the north.', 'Try the south.', 'Try the east.', 'Try the west.']
const unanswered = (s) => s.calls([{ name: 'search', args: {}, ran: false }])

test.each([
  ['checked', undefined, () => repeated(2, (s, i) => s.call('search', { i }, 'hit')).say('')],
  ['partial', /not captured/, () => repeated(1, (s) => s.call('search', {}, 'hit').tool('fetch', {}, undefined))],
  ['no_data', /not captured/, () => repeated(3, (s) => s.call('search', {}, undefined)).say('Nothing was found.')],
  ['no_data', /neither in tool spans nor in its next input/, () => repeated(4, unanswered).say('Nothing was found.')],
  [
    'partial',
    /annotations\.harness_texts/,
    () => each(WISHES, (s, wish) => s.call('search', {}, 'none').wait(9000).user(wish)),
  ],
])('%s: %s', async (status, note, script) => {
  const { trace } = await analyzeSpans(script().end(), { only: ['loop'] })
  expect([trace.checks.loop, trace.check_notes.loop]).toEqual([status, note && expect.stringMatching(note)])
})
