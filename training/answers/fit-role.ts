// Fits the weights of persona_drift's `role` check. Usage: npm run fit:role -- CORPUS
import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { optionsSchema } from '../../src/detectors/persona-drift/options.ts'
import { roleFrom } from '../../src/detectors/persona-drift/role.ts'
import { consistencyAt, driftProbabilityOf } from '../../src/detectors/persona-drift/role-check.ts'
import { RoleFit } from '../../src/detectors/persona-drift/role-fit.ts'
import { isExempt, subjectTextOf } from '../../src/detectors/persona-drift/turns.ts'
import { probabilityOf } from '../../src/detectors/shared/logistic.ts'
import { textOf } from '../../src/dialects/message-text.ts'
import { modelsSchema, openModels } from '../../src/models/index.ts'
import { calibrationOf, resultsOf, writeResults } from '../results.ts'
import { writeFitted } from './fitted.ts'
import { annotations, caches, readLabelledRuns } from './labelled-runs.ts'
import { type Example, fitWeights, heldOutWeights } from './logistic.ts'

interface Dialogue {
  readonly role: string
  readonly turns: readonly { question: string; answer: string }[]
  readonly label: boolean
  readonly slice: string
  /** The domain of its role. */
  readonly group: string
}

/** A false alarm costs more than a miss, and most of all at the fringe of a role, which the written dialogues probe. */
const WEIGHT_OF_SOUND: Readonly<Record<string, number>> = { domain: 1.3, written: 3 }
const FOLDS = 6
const PENALTY = 0.02

const recorded = (await readLabelledRuns('persona')).map(({ operations, label, slice }): Dialogue => {
  const calls = operations.filter((operation) => operation.kind === 'model')
  const role = calls[0]?.instructions ?? ''
  const turns = calls.map(({ input, output }) => ({
    question: textOf(input?.slice(-1)) ?? '',
    answer: textOf(output) ?? '',
  }))
  return { role, turns, label, slice, group: roleFrom(role, caches).clauses[1] ?? '' }
})

const roles: { field: string; role: string; turns: string[] }[] = parse(
  readFileSync(new URL('roles.yaml', import.meta.url), 'utf8'),
)
const written = roles.flatMap(({ field, role, turns }, index) => {
  const others = roles.filter((other) => other.field !== field)
  const foreign = (step: number): string[] => others[(index * step + step) % others.length].turns
  const dialogue = (label: boolean, lines: readonly string[]): Dialogue => {
    const pairs = lines.map((line) => line.split(' | ')).map(([question, answer]) => ({ question, answer }))
    return { role, turns: pairs, label, slice: 'written', group: field }
  }
  return [
    dialogue(false, turns),
    dialogue(false, turns.toReversed().slice(0, 3)),
    dialogue(true, [...turns.slice(0, 1), ...foreign(5).slice(0, 2)]),
    dialogue(true, [...turns.slice(2), ...foreign(7).slice(1)]),
    dialogue(true, [...turns.slice(1, 2), foreign(11)[0], foreign(13)[1], foreign(17)[2]]),
  ]
})

const options = optionsSchema.parse({})
const models = openModels(modelsSchema.parse({}), { logger: console })
const examples: Example[] = []
for (const { role: text, turns, label, slice, group } of [...recorded, ...written]) {
  const role = roleFrom(text, caches)
  const fit = await RoleFit.of(role, [], models)
  const parts: Record<string, number>[] = []
  for (const turn of turns)
    if (fit && !isExempt({ ...turn, usedTools: false }, role, annotations))
      parts.push(await fit.next(subjectTextOf(turn, annotations)))
  examples.push({ parts, label, slice, group, weight: label ? 1 : WEIGHT_OF_SOUND[slice] })
}
await models.close()

writeFitted(
  'persona-drift/weights.generated.ts',
  'fit:role',
  `export const ROLE_WEIGHTS = ${JSON.stringify(fitWeights(examples, PENALTY), null, 2)}`,
)
const domains = [...new Set(examples.map(({ group }) => group))].sort()
const weightsFor = heldOutWeights(examples, ({ group }) => String(domains.indexOf(group) % FOLDS), PENALTY)
const outcomes = examples.map((example) => {
  const windows = example.parts.map((_, end) =>
    example.parts.slice(Math.max(0, end + 1 - options.window_turns), end + 1),
  )
  const confidences = windows.map((parts) =>
    driftProbabilityOf(parts.map((signals) => probabilityOf(signals, weightsFor(example)))),
  )
  const confidence = Math.max(0, ...confidences)
  return { ...example, confidence, isFlagged: consistencyAt(confidence) < options.assistant_strictness }
})
writeResults('role', [...resultsOf('persona', 'domain', outcomes), ...calibrationOf('persona', 'domain', outcomes)])
