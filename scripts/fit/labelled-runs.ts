import { readFileSync } from 'node:fs'
import { createMapper, mappingSchema } from '../../src/dialects/index.ts'
import type { Operation } from '../../src/dialects/operation.ts'
import { readBatches } from '../../src/otlp/files/read.ts'

export interface LabelledRun {
  /** Whether the run has the fault. */
  readonly label: boolean
  /** The task or kind of data that it belongs to. */
  readonly slice: string
  /** In the order in which they ended. */
  readonly operations: readonly Operation[]
}

/** Reads a trace file, and labels as JSON lines with `trace_id`, `label` and `slice`. */
export async function readLabelledRuns([tracesPath, labelsPath]: readonly string[]): Promise<LabelledRun[]> {
  if (!tracesPath || !labelsPath) throw new Error('Name a trace file and a file of labels.')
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
