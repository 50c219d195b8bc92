import { join } from 'node:path'
import { type Answer, answerOf } from '../../src/detectors/doom-loop/answer.ts'
import { gatherRuns, type MappedRun } from '../../src/offline/analyze/runs.ts'
import { readBatches } from '../../src/otlp/files/read.ts'
import type { Batch } from '../../src/otlp/types.ts'
import { Caches } from '../../src/support/caches.ts'
import { readTextFile } from '../../src/support/text-file.ts'
import { setupFor } from '../../test/support/analyze.ts'
import { reasoningRun, writtenPassages } from '../../test/support/reasoning.ts'

/** One labelled answer. */
export interface Passage {
  /** `constructed`, `real`, or `written` for the project's own. */
  readonly source: string
  /** The kind of loop, `loop` where that is not known, or `coherent`. */
  readonly kind: string
  /** The number of the loop's first step, where that is known. */
  readonly onsetStep?: number
  readonly run: MappedRun
  readonly answer: Answer
}

interface Label {
  readonly trace_id: string
  readonly slice: string
  readonly label: boolean
  readonly kind?: string
  readonly onset_offset?: number
}

async function* answersIn(batches: AsyncIterable<Batch> | Batch[]): AsyncGenerator<Pick<Passage, 'run' | 'answer'>> {
  for await (const run of gatherRuns(batches, setupFor())) {
    const call = run[0]?.operations.find((operation) => operation.kind === 'model')
    if (call) yield { run, answer: answerOf(call, new Caches()) }
  }
}

export async function readPassages(corpus: string): Promise<Passage[]> {
  const lines = readTextFile(join(corpus, 'doom.labels.jsonl')).trim().split('\n')
  const labels = new Map(lines.map((line) => JSON.parse(line) as Label).map((label) => [label.trace_id, label]))
  const passages: Passage[] = []
  for await (const read of answersIn(readBatches(join(corpus, 'doom.jsonl.gz'), { onProblem: console.error }))) {
    const { slice, label, kind, onset_offset: offset } = labels.get(read.answer.call.traceId) as Label
    const onsetStep = read.answer.thoughts.find(({ end }) => offset !== undefined && end > offset)?.number
    passages.push({ ...read, source: slice, kind: label ? (kind ?? 'loop') : 'coherent', onsetStep })
  }
  for (const { steps, onset } of writtenPassages()) {
    const label = onset === null ? { kind: 'coherent' } : { kind: 'paraphrastic', onsetStep: onset + 1 }
    for await (const read of answersIn([{ spans: reasoningRun(steps), logs: [] }]))
      passages.push({ ...read, source: 'written', ...label })
  }
  return passages
}
