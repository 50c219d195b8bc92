import type {
  AgentOperation,
  ModelOperation,
  Operation,
  OperationBase,
  OtherOperation,
  RetrievalOperation,
  Signals,
  ToolOperation,
} from './operation.ts'
import type { SpanView } from './span-view.ts'

export type Kind = Operation['kind']

export type ContentOf<T> = Omit<T, keyof OperationBase | 'kind'>

/** What has been made out of a span so far. Fields that do not belong to its kind are dropped at the end. */
export type Reading = Partial<
  Pick<
    OperationBase,
    'dialect' | 'conversationId' | 'agentName' | 'provider' | 'model' | 'serviceTier' | 'loggedBy' | 'costUsd' | 'error'
  > &
    ContentOf<ModelOperation> &
    ContentOf<ToolOperation> &
    ContentOf<AgentOperation> &
    ContentOf<RetrievalOperation> &
    ContentOf<OtherOperation> &
    Pick<Signals, 'state'> & {
      readonly kind: Kind
      /** The output has a message with nothing in it: an empty answer, or all that is left when capture is off. */
      readonly isOutputBlank: boolean
      /** Null where the span's usage is counted elsewhere. */
      readonly usage: OperationBase['usage'] | null
    }
>

/** One instrumentation's way of writing spans. Several may have written to the same span. */
export interface Dialect {
  readonly name: string
  matches(span: SpanView): boolean
  /** Fields that are left undefined keep the value that they have in `soFar`. */
  read(span: SpanView, soFar: Reading): Reading
}

/** Looks a sender's word for a kind of span up in a table, whatever its case. */
export function kindTable(words: Partial<Record<Kind, readonly string[]>>): (word?: string) => Kind | undefined {
  const kinds = new Map<string, Kind>()
  for (const [kind, list] of Object.entries(words)) for (const word of list) kinds.set(word, kind as Kind)
  return (word) => kinds.get(word?.toLowerCase() ?? '')
}

/** Whether a sender's word for a kind of span names one that judges the agent's work. */
export function isReview(word = ''): true | undefined {
  return /^(?:guardrail|evaluator)$/i.test(word) || undefined
}

/** Later readings win, field by field, wherever they know the field. */
export function mergeReadings(...readings: readonly Reading[]): Reading {
  const merged: Record<string, unknown> = {}
  for (const reading of readings) {
    for (const field in reading) {
      const value = reading[field as keyof Reading]
      if (value !== undefined) merged[field] = value
    }
  }
  return merged
}
