import { nameTermsOf, shareIn, termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Fault } from '../shared/sources/faults.ts'

const CERTAINTY =
  /(?<!\b(?:not|no|never|almost|n['’]t)(?: be| been| a)? )\b(?:definitely|undoubtedly|unquestionably|indisputabl[ey]|undeniabl[ey]|irrefutabl[ey]|(?:will|is|are) certainly|(?:absolutely|100%|completely) (?:certain|sure|safe)|guaranteed to|(?:proven|established|well-known) fact|(?:scientifically|clinically) proven|(?:without|beyond) (?:a|any) doubt|there is no doubt|(?:all experts|experts all) agree|everyone knows)\b/gi
const MIN_SHARED_TERMS = 0.5
const MIN_TERMS = 2
const CONFIDENCE = 0.7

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
    confidence: CONFIDENCE,
    isWeak: !answer.isStrict && unsupported.length === 1,
    details: { phrase },
  }))
}
