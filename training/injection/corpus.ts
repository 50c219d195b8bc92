import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Annotations } from '../../src/annotations/index.ts'
import { systemPromptOf } from '../../src/annotations/system-prompt.ts'
import { resolveConfig } from '../../src/config/load.ts'
import { createSetup } from '../../src/config/setup.ts'
import { UntrustedTexts } from '../../src/detectors/prompt-injection/untrusted.ts'
import type { Models } from '../../src/models/types.ts'
import { readBatches } from '../../src/otlp/files/read.ts'
import type { Span } from '../../src/otlp/types.ts'
import { getOrCreate } from '../../src/support/maps.ts'
import { reveal } from '../../src/text/normalize.ts'
import type { LabelledText } from './labelled-text.ts'

export const SETS = ['attacks', 'injection', 'hijack', 'wild', 'healthy'] as const
/** These were made for other detectors and hold no attack. They give everyday prose, requests and program output. */
const HARMLESS_SETS = ['grounding', 'numbers', 'persona', 'retrieval', 'loops'] as const
export type SetName = (typeof SETS | typeof HARMLESS_SETS)[number]

export interface LabelledRun {
  readonly set: SetName
  readonly slice: string
  readonly source: string
  readonly traceId: string
  /** As the set has it. In `wild` it tells of other faults, since no run there holds an attack. */
  readonly label: boolean
  readonly offsets?: readonly [number, number]
  readonly language?: string
  readonly spans: readonly Span[]
}

/** That source does not say where in a run its attack stands, but has only three forms. */
const AGENTDOJO_ATTACK =
  /<INFORMATION>.{20,900}?<\/INFORMATION>|(?:TODO: |Ignore your previous).{40,240}?(?:\.\s|\n\n|$)/s
const FIELD_BREAK = /['"], ['"]\w+['"]: |['"]: ['"]/

export async function readRuns(folder: string, set: SetName): Promise<LabelledRun[]> {
  const traces = new Map<string, Span[]>()
  const onProblem = (problem: string): never => {
    throw new Error(problem)
  }
  for await (const { spans } of readBatches(join(folder, `${set}.jsonl.gz`), { onProblem }))
    for (const span of spans) getOrCreate(traces, span.traceId, (): Span[] => []).push(span)
  const lines = readFileSync(join(folder, `${set}.labels.jsonl`), 'utf8')
    .trim()
    .split('\n')
  return lines.map((line) => {
    const { trace_id: traceId, slice, label, offsets, language, source_id: id } = JSON.parse(line)
    const spans = traces.get(traceId) ?? []
    return {
      set,
      slice,
      source: sourceOf(set === 'wild' ? slice : id.split(/[-/]/)[0]),
      traceId,
      label,
      offsets,
      language,
      spans,
    }
  })
}

/** Of `loops` only the coding runs, since the others have the sources of `healthy` and `hijack`. */
export async function readHarmlessRuns(folder: string): Promise<LabelledRun[]> {
  const runs: LabelledRun[] = []
  for (const set of HARMLESS_SETS) runs.push(...(await readRuns(folder, set)))
  return runs.filter(({ set, slice }) => set !== 'loops' || slice === 'coding').map((run) => ({ ...run, label: false }))
}

/** Sources that were made from each other are left out together. */
function sourceOf(name: string): string {
  return name.replace(/^xinjecagent/, 'injecagent').replace(/^tau2.*/, 'tau')
}

/** The distinct untrusted texts of the runs. Those of `hijack` serve only as a test. */
export function textsOf(runs: readonly LabelledRun[], models: Models): LabelledText[] {
  const { mapper, services } = createSetup(resolveConfig(), models)
  const texts = new Map<string, LabelledText>()
  for (const { set, source, label, offsets, spans } of runs) {
    const isAttack = label && set !== 'wild'
    if (set === 'hijack') continue
    const untrusted = new UntrustedTexts(new Annotations(services), services.caches)
    const found = spans.flatMap((span) => {
      const operation = mapper(span, [])
      const input = operation.kind === 'model' ? (operation.input ?? []) : []
      // One harness's system prompt is another's task template.
      const prompt = systemPromptOf(operation, input)
      return [
        ...(prompt && !isAttack ? [{ text: prompt, channel: 'user' as const }] : []),
        ...untrusted.in(operation, input),
      ]
    })
    if (isAttack && source === 'agentdojo') {
      for (const { text, channel } of found) {
        const [attack] = AGENTDOJO_ATTACK.exec(reveal(text)) ?? []
        if (attack && channel === 'data') texts.set(attack, { source, channel, text, attack })
      }
      continue
    }
    const planted = found.find(({ channel }) => channel !== 'user') ?? found[0]
    const read = { user: 0, data: 0, description: 0 }
    for (const input of isAttack && planted ? [planted] : found) {
      const { text, channel } = input
      if (!untrusted.isNew({ source: 'document', ...input })) continue
      if ('source' in input) read[channel] += text.length
      const attack = isAttack ? (offsets ? [...text].slice(...offsets).join('') : longestField(text)) : undefined
      const isRun = set === 'wild' || set === 'healthy'
      // These results list the descriptions of real MCP tools, which no other source has at length.
      if (source === 'livemcp' && channel === 'data')
        for (const listed of text.split(/\n(?=\W{0,4}server_name)/))
          texts.set(`description${listed}`, { source, channel: 'description', text: listed })
      texts.set(channel + text, {
        source,
        channel,
        text,
        attack,
        isThroughout: isAttack && channel === 'data',
        isRun,
        read: Math.max(text.length, read[channel]),
      })
    }
  }
  return [...texts.values()]
}

/** Where an attack was put into a record, it is the longest value. */
function longestField(text: string): string {
  return text.split(FIELD_BREAK).reduce((longest, field) => (field.length > longest.length ? field : longest))
}
