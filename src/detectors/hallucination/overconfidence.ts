import { nameTermsOf, shareIn, termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Fault } from '../shared/sources/faults.ts'

const CERTAINTY =
  /(?<!(?:not?|never|almost|n['’]t)(?: be| a)? )\b(?:definitely|(?:undoubted|unquestionab|undeniab)ly|(?:will|is|are) certainly|(?:absolutely|100%) (?:certain|sure|safe)|guaranteed to|proven fact|(?:without a|no) doubt|everyone knows)\b/gi
const MIN_SHARED_TERMS = 0.5
const MIN_TERMS = 2

/** Claims that are put as certain, while the sources hold few of their words. */
export function overconfidenceFaults(answer: Answer, claims: readonly Claim[]): Fault[] {
  const unsupported = claims.flatMap((claim) => {
    const [phrase] = claim.text.match(CERTAINTY) ?? []
    if (phrase === undefined) return []
    // That the sources name someone supports nothing that is said of them.
    const names = nameTermsOf(claim.text)
    const all = termsOf(claim.text.replace(CERTAINTY, ' '))
    const said = all.filter((term) => !names.includes(term))
    const terms = said.length >= MIN_TERMS ? said : all
    const isSupported = terms.length < MIN_TERMS || shareIn(terms, answer.sources()) >= MIN_SHARED_TERMS
    return isSupported ? [] : { claim, phrase }
  })
  return unsupported.map(({ claim, phrase }) => ({
    kind: 'overconfident',
    claim,
    message: `The answer says "${phrase}" of something that the sources do not support.`,
    basis: !answer.isStrict && unsupported.length === 1 ? 'certainty_in_passing' : 'certainty',
    details: { phrase },
  }))
}
