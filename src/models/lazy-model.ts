import { messageOf } from '../support/errors.ts'
import type { Logger } from '../support/log.ts'
import { ModelUnavailableError } from './types.ts'

export interface LazyModelOptions<T> {
  /** Names it in the log. */
  readonly name: string
  load(): Promise<T>
  /** Says what is off because of this cause, and how to mend it. */
  explain(cause: string): string
  readonly logger: Logger
  /** Once this is aborted, a failure is expected and is not logged. */
  readonly signal: AbortSignal
}

export const RETRY_AFTER_MS = 5 * 60_000

/** Loads a model on first use. After a failure it says so once, fails fast, and tries again now and then. */
export class LazyModel<T> {
  private loading?: Promise<T>
  private failure?: { readonly error: ModelUnavailableError; readonly retryAt: number }

  constructor(private readonly options: LazyModelOptions<T>) {}

  async get(): Promise<T> {
    if (this.failure !== undefined && Date.now() < this.failure.retryAt) throw this.failure.error
    this.loading ??= this.load()
    return this.loading
  }

  private async load(): Promise<T> {
    const { name, load, explain, logger, signal } = this.options
    try {
      const model = await load()
      if (this.failure !== undefined) logger.info(`${name} is now available`)
      this.failure = undefined
      return model
    } catch (cause) {
      const error = new ModelUnavailableError(explain(messageOf(cause)), { cause })
      if (this.failure === undefined && !signal.aborted) logger.warn(error.message)
      this.failure = { error, retryAt: Date.now() + RETRY_AFTER_MS }
      this.loading = undefined
      throw error
    }
  }
}
