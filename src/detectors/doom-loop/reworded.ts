import type { Message, Operation } from '../../dialects/operation.ts'
import { DEFAULT_EMBEDDING_MODEL } from '../../models/settings.ts'
import { Trajectory } from '../../models/trajectory/trajectory.ts'
import type { ModelContext, ModelProcessor } from '../detector.ts'
import { type Answer, answerOf } from './answer.ts'
import { Gate } from './gate.ts'
import type { DoomLoopOptions } from './options.ts'
import { Passages } from './passages.ts'
import { isProse } from './prose.ts'
import { report, worstOf } from './report.ts'
import { RewordedPassage, type TraceMemory } from './reworded-passage.ts'

const NOT_ENGLISH =
  'Text that is not in English was checked for literal loops only: set models.embedding_model to a multilingual model.'

/** Finds one thought, or a few, that come round again in other words. */
export class Reworded implements ModelProcessor {
  private readonly passages: Passages
  private readonly traces = new Map<string, TraceMemory>()
  private passage: RewordedPassage | undefined
  /** Undefined once it has opened. */
  private gate: Gate | undefined
  /** The answers of a passage that the gate has not let through. */
  private waiting: Answer[] = []

  constructor(private readonly context: ModelContext<DoomLoopOptions>) {
    this.passages = new Passages(context.options.max_pause_seconds)
  }

  onOperation(operation: Operation, newInput: readonly Message[]): Promise<void> | void {
    if (operation.kind !== 'model' || operation.output === undefined) return this.passages.pass(operation)
    const { context } = this
    const answer = answerOf(operation, context.caches)
    if (this.passages.opensWith(answer, newInput)) {
      this.passage = undefined
      this.waiting = []
      this.gate = new Gate(context.options, context.caches)
    }
    if (!answer.thoughts.some(isProse)) return
    this.waiting.push(answer)
    if (this.gate?.opensFor(answer) === false) return
    this.gate = undefined
    return this.read(this.waiting.splice(0), operation.traceId)
  }

  private async read(answers: readonly Answer[], traceId: string): Promise<void> {
    const { context } = this
    const isDefaultModel = context.models.embeddingModel.split('#')[0] === DEFAULT_EMBEDDING_MODEL
    const written = answers.flatMap(({ writings }) => writings.map(({ text }) => text)).join('\n')
    if (isDefaultModel && !context.annotations.text(written).mayBeEnglish) return context.skipped(NOT_ENGLISH)
    this.passage ??= new RewordedPassage(this.memoryOf(traceId), context.options, isDefaultModel, context.caches)
    for (const each of answers) {
      const loop = worstOf(await this.passage.read(each))
      if (loop) report(context, loop)
    }
  }

  private memoryOf(traceId: string): TraceMemory {
    const { models, options } = this.context
    const memory = this.traces.get(traceId) ?? {
      trajectory: new Trajectory(models, traceId, options.epsilon),
      ideas: [],
    }
    this.traces.set(traceId, memory)
    return memory
  }
}
