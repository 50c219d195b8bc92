/**
 * What a span means, whichever instrumentation wrote it. Throughout, `undefined` is unknown (not captured, or
 * redacted), which is neither empty nor equal to another unknown.
 */
export type Operation =
  ModelOperation | ToolOperation | AgentOperation | RetrievalOperation | EmbeddingOperation | OtherOperation

export interface OperationBase {
  readonly traceId: string
  readonly spanId: string
  /** Empty for a root. */
  readonly parentSpanId: string
  readonly name: string
  readonly service: string
  readonly startNs: bigint
  readonly endNs: bigint
  /** The instrumentation that was recognised; undefined on a span that is not about GenAI. */
  readonly dialect?: string
  readonly error?: Failure
  readonly conversationId?: string
  /** On an agent's own span its name; elsewhere the agent that the span says it belongs to. */
  readonly agentName?: string
  readonly provider?: string
  /** The model that answered, or else the one that was asked for. */
  readonly model?: string
  /** The provider's class of service, such as `priority`, `flex` or `batch`, which changes the price. */
  readonly serviceTier?: string
  /** Set on a span that was made from a log record: names the session, and sub-agent, that logged it. */
  readonly loggedBy?: string
  /** In a history, set only where it counts: usage that a span repeats from its descendants is removed. */
  readonly usage?: Usage
  /** What the sender says that the usage cost. In a history, otherwise the catalogue's price, if it has one. */
  readonly costUsd?: number
  readonly signals?: Signals
  readonly dimensions?: StatedDimensions
  readonly gaps?: readonly Gap[]
}

export interface ModelOperation extends OperationBase {
  readonly kind: 'model'
  readonly responseId?: string
  /** The system prompt, where it is sent apart from `input`. */
  readonly instructions?: string
  /** As JSON. */
  readonly toolDefinitions?: string
  readonly input?: readonly Message[]
  /** The first choice only: the agent did not take the others. An empty answer is one message with no parts. */
  readonly output?: readonly Message[]
  readonly finishReason?: string
  readonly maxOutputTokens?: number
  /** The window that the sender says the call had. */
  readonly contextWindow?: number
  /** The usage adds up several calls, as with a provider's own tools, and so is not the size of a context. */
  readonly isUsageSummed?: boolean
  /** The history was shortened for this call, by the sender's word or a summary among its messages. */
  readonly isCompacted?: boolean
  /** The span only delivers the output of a call that was made elsewhere. It is no call, and costs nothing. */
  readonly isOutputOnly?: boolean
}

export interface ToolOperation extends OperationBase {
  readonly kind: 'tool'
  readonly toolName: string
  readonly callId?: string
  /** JSON, or plain text where the sender gave that. */
  readonly arguments?: string
  readonly result?: string
  /** The result's size, from a sender that reports it in place of the text. */
  readonly resultBytes?: number
  /** A person or a policy refused the call, so it never ran. `error` says why. */
  readonly isRefused?: boolean
  readonly hints?: ToolHints
}

/** What an MCP server says that its tool does. */
export interface ToolHints {
  readonly readOnly?: boolean
  readonly destructive?: boolean
  /** It reaches things outside the application. */
  readonly openWorld?: boolean
}

export interface AgentOperation extends OperationBase {
  readonly kind: 'agent'
  readonly description?: string
  readonly instructions?: string
  readonly input?: readonly Message[]
  readonly output?: readonly Message[]
}

export interface RetrievalOperation extends OperationBase {
  readonly kind: 'retrieval'
  readonly query?: string
  readonly documents?: readonly RetrievedDocument[]
}

export interface EmbeddingOperation extends OperationBase {
  readonly kind: 'embedding'
}

/** Chains, graph nodes, wrappers, and spans that are not about GenAI. */
export interface OtherOperation extends OperationBase {
  readonly kind: 'other'
  /** A guardrail or an evaluator. The calls inside it are not the agent's own. */
  readonly isReview?: boolean
}

export interface Failure {
  readonly type?: string
  readonly message?: string
}

/** `inputTokens` includes both cache counts, and `outputTokens` includes reasoning, however the sender counted. */
export interface Usage {
  readonly inputTokens?: number
  readonly outputTokens?: number
  readonly cacheReadTokens?: number
  readonly cacheWriteTokens?: number
  /** Those of `cacheWriteTokens` that are kept for an hour, which costs more. */
  readonly hourCacheWriteTokens?: number
  readonly reasoningTokens?: number
  /** Searches that the provider ran, and charges for apart. */
  readonly webSearches?: number
}

/** What a span or its resource says of the run, such as its `version` or `user`, by the name of the dimension. */
export type StatedDimensions = Readonly<Record<string, string>>

/** What the application says of its own progress and limits. */
export interface Signals {
  /** Parsed JSON. `partial` marks a graph node's update, in which an absent field is no loss. */
  readonly state?: { readonly value: unknown; readonly partial: boolean }
  /** `spanwatch.metric.<name>` and evaluation scores. The former may be NaN or infinite. */
  readonly metrics?: ReadonlyMap<string, number>
  readonly driftScore?: number
  readonly budgetUsd?: number
  readonly allowedActions?: readonly string[]
  /** Set by the engine, never read from a span. */
  readonly carried?: Carried
}

/** What was spent and stated in spans of the run that its history no longer holds. */
export interface Carried {
  readonly runUsd: number
  /** The part of that which this trace spent. */
  readonly traceUsd: number
  readonly budgetUsd?: number
}

/** Why some of a span's content is missing or incomplete. */
export type Gap = 'truncated' | 'redacted' | 'attributes_dropped' | 'wrong_type'

export type Role = 'system' | 'user' | 'assistant' | 'tool'

/** A message that is sent again is usually the same object, so a WeakMap can remember work done on it. */
export interface Message {
  readonly role: Role
  readonly parts: readonly Part[]
  /** Equal for messages with equal role and parts. */
  readonly hash: string
}

export type Part = TextPart | ToolCallPart | ToolResultPart | MediaPart

export interface TextPart {
  readonly type: 'text' | 'reasoning'
  readonly text: string
  /** A summary that stands for earlier turns. */
  readonly isCompaction?: boolean
}

export interface ToolCallPart {
  readonly type: 'tool_call'
  readonly id?: string
  readonly name: string
  readonly arguments?: string
  /** The provider ran it, within the model call. */
  readonly isHosted?: boolean
}

export interface ToolResultPart {
  readonly type: 'tool_result'
  readonly id?: string
  readonly name?: string
  readonly result?: string
  readonly isError?: boolean
}

/** An image, audio or a file. Only a digest is kept, which tells one from another. */
export interface MediaPart {
  readonly type: 'media'
  readonly modality: string
  readonly digest?: string
}

export interface RetrievedDocument {
  readonly id?: string
  readonly content?: string
  readonly score?: number
}
