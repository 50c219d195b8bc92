import type { LRUCache } from 'lru-cache'

/** The nearest earlier step, where that is within ε. */
export interface Match {
  readonly step: number
  /** 1 − cosine. */
  readonly distance: number
}

/** All that decides a search's answer. */
export interface SearchInputs {
  /** The id of the search before it in its trajectory, or empty for the first. */
  readonly previous: string
  readonly traceId: string
  readonly spanId: string
  readonly model: string
  readonly epsilon: number
  /** The most by which a stored vector differs from the true one, as a Euclidean distance. */
  readonly maxError: number
  readonly firstStep: number
  readonly texts: readonly string[]
}

/** Some consecutive steps of one span, each compared with every step before it. */
export interface Search extends SearchInputs {
  /** The digest of its inputs, so a history that is checked again gives the same searches. */
  readonly id: string
  /** One for each text. */
  readonly matches: readonly (Match | undefined)[]
}

/** A step that may be the nearest to the query at index `query`. */
export interface Candidate {
  readonly query: number
  readonly step: number
}

/** Distances here are Euclidean. */
export interface CandidateQuery {
  readonly traceId: string
  readonly searchIds: readonly string[]
  readonly vectors: readonly Float32Array[]
  /** Stored vectors farther than this are left out. */
  readonly radius: number
  /** So are those that are farther than the nearest one by more than this. */
  readonly margin: number
}

/** Durable storage for searches and their vectors. */
export interface TrajectoryArchive {
  searchIdsOf(traceId: string): Promise<Set<string>>
  write(search: Search, vectors: readonly Float32Array[]): Promise<void>
  candidates(query: CandidateQuery): Promise<Candidate[]>
}

/** Vectors side by side, each padded to `stride` numbers. */
export interface Block {
  readonly values: Float32Array
  readonly stride: number
  /** The step of each vector. */
  readonly steps: readonly number[]
}

/** Shared by all trajectories of a process: each search is archived, and only the newest vectors stay in memory. */
export interface Spill {
  readonly archive: TrajectoryArchive
  /** By the id of their search. */
  readonly blocks: LRUCache<string, Block>
  readonly maxError: number
  /** In place of `Models.embed`, where that would store a full copy of what the codec is to shrink. */
  embed?(texts: readonly string[]): Promise<Float32Array[]>
}
