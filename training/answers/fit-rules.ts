// Fits the confidence of each rule of hallucination and grounding. Usage: npm run fit:rules -- CORPUS
import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { contradictedClaims } from '../../src/detectors/hallucination/inference.ts'
import { severityAt, toHundredths } from '../../src/detectors/shared/logistic.ts'
import type { Answer } from '../../src/detectors/shared/sources/answers.ts'
import { claimsOf } from '../../src/detectors/shared/sources/claims.ts'
import { CONFIDENCES } from '../../src/detectors/shared/sources/confidences.generated.ts'
import type { Rule } from '../../src/detectors/shared/sources/faults.ts'
import { SourceIndex } from '../../src/detectors/shared/sources/source-index.ts'
import { modelsSchema, openModels } from '../../src/models/index.ts'
import { calibrationOf, resultsOf, writeResults } from '../results.ts'
import { answersOf, rulesBrokenBy } from './answers.ts'
import { writeFitted } from './fitted.ts'
import { caches, readLabelledRuns } from './labelled-runs.ts'

interface Example {
  readonly set: string
  readonly slice: string
  readonly label: boolean
  readonly rules: readonly Rule[]
  readonly weight: number
}

/** What a rule starts from, which counts as this many findings. Where the data has few, it stays near that. */
const PRIOR = { firm: 0.7, weak: 0.3, findings: 10 }
const WEAK_RULES: readonly Rule[] = [
  'figure_added',
  'date_added',
  'citation_guessed',
  'opposite_of_earlier',
  'certainty_in_passing',
]
/** The share of answers that are taken to be wrong in the way that the altered and edited ones are. */
const ALTERED_SHARE = 0.05
/** Far enough to pass for no rounding. */
const ALTERATION = 1.37

/** The answer with its first measure that a source gives changed. */
function altered(answer: Answer): Answer | undefined {
  for (const claim of answer.claims) {
    const figure = claim.figures.find(
      ({ role, unit, amount }) =>
        role === 'quantity' &&
        unit &&
        answer
          .sources()
          .figures.near(amount, 0)
          .some((given) => given.figure.amount === amount && given.where.source.origin === 'tool'),
    )
    if (!figure || !claim.isStatement) continue
    const digits = (figure.amount * ALTERATION + figure.step).toFixed(Math.round(-Math.log10(Math.min(1, figure.step))))
    const text = claim.text.slice(0, figure.start) + claim.text.slice(figure.start).replace(/^[\d.,]*\d/, digits)
    return { ...answer, claims: answer.claims.flatMap((other) => (other === claim ? claimsOf(text, caches) : other)) }
  }
  return undefined
}

const models = openModels(modelsSchema.parse({}), { logger: console })
const inferred = async (answer: Answer): Promise<Rule[]> =>
  (await contradictedClaims(answer, models)).length > 0 ? ['contradicted'] : []
const examples: Example[] = []

for (const set of ['grounding', 'numbers', 'wild', 'healthy']) {
  const isOfAgents = set === 'wild' || set === 'healthy'
  // An agent's run with some other fault says nothing of these rules.
  for (const run of (await readLabelledRuns(set)).filter(({ label }) => !(isOfAgents && label))) {
    const rules = new Set<Rule>()
    for (const answer of answersOf(run)) {
      for (const rule of rulesBrokenBy(answer)) rules.add(rule)
      if (answer.isStrict && rules.size === 0) for (const rule of await inferred(answer)) rules.add(rule)
      const wrong = isOfAgents && altered(answer)
      if (wrong)
        examples.push({
          set: 'altered',
          slice: run.slice,
          label: true,
          rules: rulesBrokenBy(wrong),
          weight: ALTERED_SHARE,
        })
    }
    examples.push({ set, slice: run.slice, label: run.label, rules: [...rules], weight: 1 })
  }
}

for (const [text, ...claims] of parse(readFileSync(new URL('edits.yaml', import.meta.url), 'utf8')) as string[][]) {
  const sources = new SourceIndex(caches)
  sources.add({ origin: 'document', spanId: '', text })
  for (const [index, claim] of claims.entries()) {
    const answer = { claims: claimsOf(claim, caches), sources: () => sources } as Answer
    examples.push({
      set: 'edits',
      slice: 'written',
      label: index > 0,
      rules: await inferred(answer),
      weight: index > 0 ? ALTERED_SHARE : 1,
    })
  }
}
await models.close()

function fit(training: readonly Example[]): Record<string, number> {
  const entries = (Object.keys(CONFIDENCES) as Rule[]).map((rule) => {
    const found = training.filter(({ rules }) => rules.includes(rule))
    const weightOf = (some: readonly Example[]): number => some.reduce((sum, { weight }) => sum + weight, 0)
    const prior = WEAK_RULES.includes(rule) ? PRIOR.weak : PRIOR.firm
    const right = weightOf(found.filter(({ label }) => label)) + prior * PRIOR.findings
    return [rule, toHundredths(right / (weightOf(found) + PRIOR.findings))]
  })
  return Object.fromEntries(entries)
}

writeFitted(
  'shared/sources/confidences.generated.ts',
  'fit:rules',
  `export const CONFIDENCES = ${JSON.stringify(fit(examples), null, 2)}`,
)
/** The slices of `numbers` part its right answers from its wrong ones, so that set is left out whole. */
const sourceOf = ({ set, slice }: Example): string => (set === 'numbers' ? set : slice)
const fitted = new Map(
  [...new Set(examples.map(sourceOf))].map((name) => [
    name,
    fit(examples.filter((example) => sourceOf(example) !== name)),
  ]),
)
const outcomes = examples.map((example) => {
  const confidence = Math.max(0, ...example.rules.map((rule) => fitted.get(sourceOf(example))?.[rule] ?? 0))
  return { ...example, confidence, isFlagged: severityAt(confidence) === 'warning' }
})
writeResults('rules', [
  ...['numbers', 'wild', 'healthy', 'altered', 'edits'].flatMap((set) =>
    resultsOf(
      set,
      'source',
      outcomes.filter((outcome) => outcome.set === set),
    ),
  ),
  ...calibrationOf(
    'rules',
    'source',
    outcomes.filter(({ set }) => set !== 'altered' && set !== 'edits'),
  ),
])
for (const rule of Object.keys(CONFIDENCES) as Rule[]) {
  const found = examples.filter(({ rules }) => rules.includes(rule))
  const sets = [...new Set(found.map(({ set }) => set))].map((name) => {
    const rows = found.filter(({ set }) => set === name)
    return `${name} ${rows.filter(({ label }) => label).length} of ${rows.length}`
  })
  console.log(`${rule} was right in: ${sets.join(', ')}`)
}
