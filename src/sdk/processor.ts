import { type Context, context, isSpanContextValid, type Span, trace } from '@opentelemetry/api'
import { createSetup } from '../config/setup.ts'
import type { Severity } from '../detectors/incident.ts'
import type { Operation } from '../dialects/operation.ts'
import { type LocalModels, openModels } from '../models/index.ts'
import { messageOf } from '../support/errors.ts'
import type { Logger } from '../support/log.ts'
import { within } from '../support/within.ts'
import { parentIdOf } from './convert.ts'
import { Notifier } from './notifier.ts'
import { configOf, loggerOf, type SpanwatchOptions } from './options.ts'
import type { OtelLogRecord, OtelSpan } from './otel.ts'
import { Reader } from './reader.ts'
import { Runs } from './runs.ts'
import { type RunId, Signals } from './signals.ts'

/** A trace, by its id or by a span or context in it, or a conversation. */
export type RunReference = string | Pick<Span, 'spanContext'> | Context | RunId

export interface SignalOptions {
  /** The least severity that aborts this signal. By default the processor's. */
  readonly severity?: Severity
}

export interface LogRecordProcessor {
  onEmit(record: OtelLogRecord): void
  forceFlush(): Promise<void>
  shutdown(): Promise<void>
}

/** Under the 30 seconds after which OpenTelemetry takes a flush for failed. */
const FLUSH_MS = 25_000
/** Model checks can lag far behind, and must not hold up an application that is stopping. */
const SHUTDOWN_MS = 3000

/**
 * An OpenTelemetry span processor that runs the detectors in the application. Only its constructor throws, for a
 * wrong setting.
 */
export class SpanwatchProcessor {
  private readonly severity: Severity
  private readonly logger: Logger
  private readonly models: LocalModels
  private readonly reader: Reader
  private readonly runs: Runs
  private readonly signals = new Signals()
  private readonly unchecked: Operation[] = []
  private isChecking = false
  private stopped: Promise<void> | undefined

  constructor(options: SpanwatchOptions = {}) {
    const logger = loggerOf(options)
    const config = configOf(options, logger)
    this.logger = logger
    this.severity = options.severity ?? 'warning'
    this.models = openModels(config.models, { logger, holdsProcess: false })
    const setup = createSetup(config, this.models, {
      onDetectorError: (name, error) => logger.error(`The detector ${name} failed.`, { cause: messageOf(error) }),
    })
    const notifier = new Notifier(this.severity, options.onFinding, logger)
    this.reader = new Reader(setup)
    this.runs = new Runs(setup, config.pipeline, {
      logger,
      onChanges: (changes, related) => {
        for (const change of changes) {
          this.signals.tell(change.finding)
          notifier.tell(change, related)
        }
      },
      onOver: (traceId) => this.signals.forget({ traceId }),
      onError: this.onError,
    })
  }

  /** For instrumentations that put messages in log records: add it to `logRecordProcessors`. */
  get logRecordProcessor(): LogRecordProcessor {
    this.reader.expectsLogs = true
    return {
      onEmit: (record) => this.contain(() => this.check(this.reader.emit(record))),
      forceFlush: async () => {},
      shutdown: async () => {},
    }
  }

  /**
   * The signal of a run, by default of the active span's trace. It is aborted, with a `FindingError`, once the run
   * has a finding. The run need not have begun.
   */
  signal(reference?: RunReference, { severity = this.severity }: SignalOptions = {}): AbortSignal {
    try {
      const run = runIdOf(reference ?? context.active())
      if (run) return this.signals.of(run, severity, this.runs.findingsAround(run))
      this.logger.warn('signal() was given no trace, so it will never abort. Outside a span, use guard().')
    } catch (error) {
      this.onError(error)
    }
    return new AbortController().signal
  }

  /** Calls `work` with a signal for the findings at the spans that it starts, and returns what `work` returns. */
  guard<Result>(work: (signal: AbortSignal) => Result, { severity = this.severity }: SignalOptions = {}): Result {
    keepLangChainInContext()
    return this.signals.guard(severity, work)
  }

  onStart(span: OtelSpan): void {
    this.contain(() => {
      this.signals.noteStart(span.spanContext().spanId, parentIdOf(span))
      this.reader.start(span)
    })
  }

  onEnd(span: OtelSpan): void {
    this.contain(() => this.check([this.reader.end(span)]))
  }

  /** Waits for the checks that lag, model checks included. */
  async forceFlush(): Promise<void> {
    await within(FLUSH_MS, this.runs.scheduler.finishAll()).catch(this.onError)
  }

  shutdown(): Promise<void> {
    this.stopped ??= this.stop().catch(this.onError)
    return this.stopped
  }

  private async stop(): Promise<void> {
    await this.runs.scheduler.finishText()
    await within(SHUTDOWN_MS, this.runs.scheduler.finishAll())
    await within(SHUTDOWN_MS, this.models.close())
  }

  private check(operations: readonly Operation[]): void {
    this.unchecked.push(...operations)
    // The application may end spans while it is being told of a finding. They wait until it has been told.
    if (this.isChecking) return
    this.isChecking = true
    for (const operation of this.unchecked) this.contain(() => this.checkOne(operation))
    this.unchecked.length = 0
    this.isChecking = false
  }

  private checkOne(operation: Operation): void {
    const { traceId, conversationId } = operation
    this.signals.noteActivity({ traceId })
    if (conversationId !== undefined) this.signals.noteActivity({ conversationId })
    this.runs.add(operation)
  }

  private contain(work: () => void): void {
    if (this.stopped) return
    try {
      work()
    } catch (error) {
      this.onError(error)
    }
  }

  private readonly onError = (error: unknown): void => {
    this.logger.error('A span could not be checked.', { cause: messageOf(error) })
  }
}

/**
 * By default LangChain starts and ends spans from one queue for the whole process, where each callback inherits the
 * context of the one before it, and so of another run. Only this variable makes it await them in their own run.
 */
function keepLangChainInContext(): void {
  process.env.LANGCHAIN_CALLBACKS_BACKGROUND = 'false'
}

function runIdOf(reference: RunReference): RunId | undefined {
  if (typeof reference === 'string') return { traceId: reference }
  if ('traceId' in reference || 'conversationId' in reference) return reference
  const ids = 'spanContext' in reference ? reference.spanContext() : trace.getSpanContext(reference)
  return ids && isSpanContextValid(ids) ? { traceId: ids.traceId } : undefined
}
