import { formatCount, plural } from '../support/text.ts'
import type { Attributes, Batch, Resource, Scope } from './types.ts'

export interface DecodeLimits {
  /** How deep arrays and maps may nest in one value. */
  maxDepth: number
  /** Attributes on one span, event, link, log record, scope or resource, and entries in one map. */
  maxAttributes: number
  /** Values in one request. A few bytes can stand for a whole object, so bytes alone do not bound memory. */
  maxValues: number
}

/** The decoders and encoders recurse, and this many levels fit on the stack. */
export const DEEPEST_NESTING = 500

/** For files, and for what was accepted earlier. */
export const NO_LIMITS: DecodeLimits = { maxDepth: DEEPEST_NESTING, maxAttributes: Infinity, maxValues: Infinity }

/** The input breaks the protocol or a limit. Inside a record, only that record is rejected. */
export class DecodeError extends Error {
  override name = 'DecodeError'
}

/** The request as a whole is past a size limit. */
export class TooLargeError extends Error {
  override name = 'TooLargeError'
}

/** The records that could be read, and what became of the others. */
export interface Decoded extends Batch {
  rejected: number
  /** The first few distinct causes. They never quote content. */
  reasons: string[]
  /** What counts towards `maxValues`: a measure of the memory that the records take beside their text. */
  values: number
}

const MAX_REASONS = 5
/** In values: about what an empty Map takes in memory, and what throwing an error takes in time. */
const OBJECT_COST = 4
const REJECTION_COST = 40

/** The state of one request's decoding: its result so far, and how much of its limits it has used. */
export class Decoding {
  readonly result: Decoded = { spans: [], logs: [], rejected: 0, reasons: [], values: 0 }

  constructor(private readonly limits: DecodeLimits = NO_LIMITS) {}

  countValues(count = 1): void {
    this.result.values += count
    if (this.result.values > this.limits.maxValues) throw tooManyValues(this.limits)
  }

  countObject(): void {
    this.countValues(OBJECT_COST)
  }

  newAttributes(): Attributes {
    this.countObject()
    return new Map()
  }

  checkDepth(depth: number): void {
    if (depth <= this.limits.maxDepth) return
    throw new DecodeError(`a value nests more than ${this.limits.maxDepth} levels deep (receiver.max_depth)`)
  }

  checkAttributeCount(count: number): void {
    if (count <= this.limits.maxAttributes) return
    throw new DecodeError(`more than ${formatCount(this.limits.maxAttributes)} attributes (receiver.max_attributes)`)
  }

  /** The result of `read`, or the `DecodeError` that it threw. */
  attempt<T>(read: () => T): T | DecodeError {
    try {
      return read()
    } catch (error) {
      if (!(error instanceof DecodeError)) throw error
      this.countValues(REJECTION_COST)
      return error
    }
  }

  /** Reads each item. One that fails counts as one rejected record. */
  isolateEach<Item>(items: readonly Item[], read: (item: Item) => void): void {
    for (const item of items) {
      const outcome = this.attempt(() => read(item))
      if (outcome instanceof DecodeError) this.reject(outcome, 1)
    }
  }

  /** Adds the records of one envelope, or rejects them all where their resource or scope was unreadable. */
  addEach<Item>(
    records: readonly Item[],
    resource: Resource | DecodeError,
    scope: Scope | DecodeError,
    add: (record: Item, resource: Resource, scope: Scope) => void,
  ): void {
    if (resource instanceof DecodeError) this.reject(resource, records.length)
    else if (scope instanceof DecodeError) this.reject(scope, records.length)
    else this.isolateEach(records, (record) => add(record, resource, scope))
  }

  private reject(error: DecodeError, count: number): void {
    this.result.rejected += count
    const { reasons } = this.result
    if (count > 0 && reasons.length < MAX_REASONS && !reasons.includes(error.message)) reasons.push(error.message)
  }
}

export function tooManyValues(limits: DecodeLimits): TooLargeError {
  const limit = formatCount(limits.maxValues)
  return new TooLargeError(
    `the request holds more than ${limit} values: send smaller batches, or raise receiver.max_values`,
  )
}

/** For the sender of a request, or the owner of a file. */
export function describeRejections({ rejected, reasons }: Decoded): string {
  return `rejected ${plural(rejected, 'record')}: ${reasons.join('; ')}`
}
