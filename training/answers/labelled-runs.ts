import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Annotations } from '../../src/annotations/index.ts'
import { annotationsSchema } from '../../src/annotations/settings.ts'
import { createMapper, mappingSchema } from '../../src/dialects/index.ts'
import type { Operation } from '../../src/dialects/operation.ts'
import { readBatches } from '../../src/otlp/files/read.ts'
import { Caches } from '../../src/support/caches.ts'

export const caches = new Caches()
export const annotations = new Annotations({ caches, annotationSettings: annotationsSchema.parse({}) })

export interface LabelledRun {
  /** Whether the run has the fault. */
  readonly label: boolean
  /** The task or kind of data that it belongs to. */
  readonly slice: string
  /** Of a faulty answer: the words that its annotators marked. */
  readonly spans?: readonly string[]
  /** In the order in which they ended. */
  readonly operations: readonly Operation[]
}

/** Reads SET.jsonl.gz, and SET.labels.jsonl with a `trace_id`, `label` and `slice` on each line, from the folder that the command names. */
export async function readLabelledRuns(set: string): Promise<LabelledRun[]> {
  const folder = process.argv[2]
  if (!folder) throw new Error('Name the folder that holds the labelled sets.')
  const [tracesPath, labelsPath] = [join(folder, `${set}.jsonl.gz`), join(folder, `${set}.labels.jsonl`)]
  const toOperation = createMapper(mappingSchema.parse({}))
  const traces = new Map<string, Operation[]>()
  const onProblem = (problem: string): never => {
    throw new Error(problem)
  }
  for await (const { spans } of readBatches(tracesPath, { onProblem })) {
    for (const operation of spans.map((span) => toOperation(span, []))) {
      traces.set(operation.traceId, [...(traces.get(operation.traceId) ?? []), operation])
    }
  }
  const labels = readFileSync(labelsPath, 'utf8').trim().split('\n')
  return labels.map((line) => {
    const row = JSON.parse(line)
    const operations = traces.get(row.trace_id)
    if (!operations) throw new Error(`${tracesPath} has no trace ${row.trace_id}`)
    return { ...row, operations: operations.sort((a, b) => Number(a.endNs - b.endNs)) }
  })
}
