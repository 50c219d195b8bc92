import type { RetrievalOperation } from '../../dialects/operation.ts'
import { excerpt } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { WEAK_CONFIDENCE } from '../shared/logistic.ts'
import { named } from '../shared/naming.ts'

export type Problem = Pick<Incident, 'kind' | 'severity' | 'confidence' | 'message' | 'evidence' | 'advice'>

export interface Document {
  readonly id?: string
  readonly content: string
}

export const WEAK = { severity: 'info', confidence: WEAK_CONFIDENCE } as const
const MAX_DOCUMENTS = 100
const MAX_DOCUMENT_LENGTH = 100_000
const MAX_QUERY_LENGTH = 2000
const ADVICE: Partial<Record<string, (retriever: string, query: string) => string>> = {
  irrelevant: (retriever, query) =>
    `Check that the index of ${retriever} covers ${query}, and that queries and documents use one embedding model.`,
  low_precision: (retriever, query) => `Have ${retriever} return fewer documents for ${query}, or rerank them.`,
  coverage_gap: (retriever, query) =>
    `Add what answers ${query} to the index of ${retriever}, or let the model say that it does not know.`,
  stale: (retriever, query) =>
    `Index the period of ${query}, and have ${retriever} filter by date: embeddings hardly tell years apart.`,
  missing_document: (retriever, query) =>
    `See why ${retriever} passed that document over for ${query}: a filter, or too few results.`,
}

/** Undefined unless the query and the text of every document were captured. */
export function contentOf(operation: RetrievalOperation): { query: string; documents: Document[] } | undefined {
  const { query, documents } = operation
  if (!query?.trim() || !documents || operation.error || operation.gaps?.includes('attributes_dropped'))
    return undefined
  const readable = documents.flatMap(({ id, content }) =>
    content === undefined ? [] : { id, content: content.slice(0, MAX_DOCUMENT_LENGTH) },
  )
  if (readable.length < documents.length) return undefined
  return { query: query.trim().slice(0, MAX_QUERY_LENGTH), documents: readable.slice(0, MAX_DOCUMENTS) }
}

/**
 * One query in one trace is one incident, however often it is sent: to several indexes, through a reranker, or
 * again. Once any of those serves it well, the agent has what it needs, and the problem is withdrawn.
 */
export class ProblemLog {
  readonly #context: Context<unknown>
  readonly #key: string
  readonly #queries = new Map<string, { onset: RetrievalOperation; count: number; isServed: boolean }>()

  constructor(context: Context<unknown>, key: string) {
    this.#context = context
    this.#key = key
  }

  note(operation: RetrievalOperation, problem: Problem | undefined): void {
    const id = `${operation.traceId} ${operation.query ?? operation.spanId}`
    const entry = this.#queries.get(id) ?? { onset: operation, count: 0, isServed: false }
    this.#queries.set(id, entry)
    this.#context.checked()
    if (entry.isServed) return
    const identity = { onset: entry.onset, key: this.#key }
    if (!problem) {
      entry.isServed = true
      if (entry.count > 0) this.#context.retract(identity)
      return
    }
    entry.count++
    const isCut = operation.gaps?.includes('truncated') ?? false
    const evidence = evidenceOf('retrieval', {
      query: operation.query === undefined ? null : excerpt(operation.query),
      ...problem.evidence,
    })
    const where = { at: operation, subject: operation.name, count: entry.count }
    const advice =
      problem.advice ?? ADVICE[problem.kind]?.(named(operation.name), `"${excerpt(operation.query ?? '', 80)}"`)
    this.#context.report({ ...problem, advice, ...(isCut ? WEAK : {}), ...identity, ...where, evidence })
  }
}
