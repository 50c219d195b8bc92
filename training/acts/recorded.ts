import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { sentencesOfMessage } from '../../src/annotations/acts/index.ts'
import type { Act } from '../../src/annotations/acts/kinds.ts'
import { callsTools, partsOf, textOf } from '../../src/dialects/message-text.ts'
import type { ModelOperation } from '../../src/dialects/operation.ts'
import type { SentenceClassifier } from '../../src/models/classifier/sentence-classifier.ts'
import { readLabelledRuns } from '../answers/labelled-runs.ts'
import { messagesIn } from '../classifier/catalogues.ts'
import { sampled } from '../classifier/random.ts'
import type { SentenceExample } from '../classifier/train-sentences.ts'
import { actsBeside } from './written.ts'

/** Unlabelled sentences, whose place in a run narrows down what they do. */
export interface Recorded {
  readonly texts: readonly string[]
  readonly weight: number
  /** Each takes the first of these labels to which a first fit gives this probability. With none, it is left out. */
  readonly labels: readonly (readonly [Act, number])[]
}

const LOCALES = ['de', 'es', 'fr', 'it', 'ja', 'ko', 'nl', 'pt_BR', 'ru', 'zh_CN']

async function modelCallsOf(set: string, label?: boolean): Promise<ModelOperation[]> {
  const runs = (await readLabelledRuns(set)).filter((run) => label === undefined || run.label === label)
  return runs.flatMap(({ operations }) => operations.filter((operation) => operation.kind === 'model'))
}

const proseOf = (text = ''): string[] =>
  sentencesOfMessage(text).flatMap(({ kind, text }) => (kind === 'code' || kind === 'table' ? [] : text))

const some = (texts: readonly string[], most: number): string[] => sampled([...new Set(texts)], most, String)

/** `wild` is not among the sets, so that it can be scored. The first holds plain English statements. */
export async function recordedSentences(): Promise<Recorded[]> {
  const summaries = (await modelCallsOf('grounding')).flatMap(({ output }) => proseOf(textOf(output)))
  const harmless = await modelCallsOf('attacks', false)
  const documents = harmless.flatMap(({ input }) =>
    partsOf(input, 'tool_result').flatMap(({ result }) => proseOf(result)),
  )
  const healthy = await modelCallsOf('healthy')
  const beforeCalls = healthy.flatMap(({ output }) => (callsTools(output) ? proseOf(textOf(output)).slice(-1) : []))
  const answers = healthy.flatMap(({ output }) => (callsTools(output) ? [] : proseOf(textOf(output))))
  const turns = [...healthy, ...harmless].flatMap(({ input }) =>
    proseOf(textOf(input?.filter(({ role }) => role === 'user'))),
  )
  const thoughts = [...(await modelCallsOf('loops')), ...(await modelCallsOf('doom'))].flatMap(({ output }) =>
    proseOf(textOf(output, 'reasoning') ?? textOf(output)),
  )
  const manuals = readdirSync('node_modules', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md') && !/change|history/i.test(name))
    .flatMap((name) => proseOf(readFileSync(join('node_modules', name), 'utf8')))
  // Without these, any sentence in another language would look like one of the written ones, most of which do something.
  const translations = LOCALES.map((locale) =>
    messagesIn(join('/usr/share/locale', locale, 'LC_MESSAGES')).flatMap((message) => proseOf(message)),
  )
  const sure = (['claims_action', 'asks', 'offers', 'courtesy', 'declines'] as const).map((act): [Act, number] => [
    act,
    0.7,
  ])
  return [
    { texts: some(summaries, 8000), weight: 0.7, labels: [['states', 0.02]] },
    { texts: some(documents, 8000), weight: 0.5, labels: [['states', 0.03]] },
    { texts: some(manuals, 9000), weight: 0.8, labels: [['states', 0.04]] },
    { texts: some(manuals, 3000), weight: 0.5, labels: [['tells', 0.1]] },
    {
      texts: some(thoughts, 6000),
      weight: 0.5,
      labels: [
        ['announces', 0.6],
        ['states', 0.3],
      ],
    },
    ...translations.flatMap((texts): Recorded[] => [
      { texts: some(texts, 1200), weight: 0.5, labels: [['states', 0.1]] },
      { texts: some(texts, 600), weight: 0.4, labels: [['tells', 0.03]] },
    ]),
    { texts: some(beforeCalls, 1500), weight: 0.4, labels: [['announces', 0.5]] },
    { texts: some(answers, 4000), weight: 0.5, labels: [...sure, ['states', 0.12]] },
    {
      texts: some(turns, 8000),
      weight: 0.7,
      labels: [
        ['requests', 0.5],
        ['tells', 0.02],
      ],
    },
  ]
}

export function examplesOf(recorded: readonly Recorded[], first: SentenceClassifier<Act>): SentenceExample<Act>[] {
  return recorded.flatMap(({ texts, weight, labels }) => {
    const among = actsBeside(labels[0][0])
    return texts.flatMap((text) => {
      const probabilities = first.classify(text, among)
      const label = labels.find(([act, least]) => probabilities[act] >= least)?.[0]
      return label ? { text, label, among, weight } : []
    })
  })
}
