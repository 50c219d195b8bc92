import { type Context, context, isSpanContextValid, type Span, trace } from '@opentelemetry/api'
import { type Choice, choiceOf, type GuardrailSettings } from '../config/guardrail-settings.ts'
import { createSetup } from '../config/setup.ts'
import type { Detector } from '../detectors/detector.ts'
import type { Severity } from '../detectors/incident.ts'
import type { Operation } from '../dialects/operation.ts'
import type { Decision } from '../engine/gate/gate.ts'
import { type LocalModels, openModels } from '../models/index.ts'
import { messageOf, UserError } from '../support/errors.ts'
import type { Logger } from '../support/log.ts'
import { within } from '../support/within.ts'
import { CallGate, type ProposedCall } from './call-gate.ts'
import { parentIdOf } from './convert.ts'
import { Locator } from './locator.ts'
import { Notifier } from './notifier.ts'
import {
  type AskOptions,
  configOf,
  type GateOptions,
  loggerOf,
  type SignalOptions,
  type SpanwatchOptions,
} from './options.ts'
import type { OtelLogRecord, OtelSpan } from './otel.ts'
import { Reader } from './reader.ts'
import { Runs } from './runs.ts'
import { type RunId, Signals, type Trigger } from './signals.ts'

/** A trace, by its id or by a span or context in it, or a conversation. */
export type RunReference = string | Pick<Span, 'spanContext'> | Context | RunId

/** What a gated function returns: a stream stays a stream, and all else becomes a promise. */
type Gated<Result, Refused> =
  Result extends AsyncGenerator<infer Item>
    ? AsyncGenerator<Item | Awaited<Refused>>
    : Promise<Awaited<Result> | Awaited<Refused>>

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
 * An OpenTelemetry span processor that runs the detectors in the application. It throws only for a wrong
 * setting or option.
 */
export class SpanwatchProcessor {
  private readonly severity: Severity
  private readonly logger: Logger
  private readonly models: LocalModels
  private readonly reader: Reader
  private readonly runs: Runs
  private readonly signals = new Signals()
  private readonly settings: GuardrailSettings
  private readonly detectors: readonly Detector[]
  private readonly locator: Locator
  private readonly calls: CallGate
  private readonly unchecked: Operation[] = []
  private isChecking = false
  private stopped: Promise<void> | undefined

  constructor(options: SpanwatchOptions = {}) {
    const logger = loggerOf(options)
    const config = configOf(options, logger)
    this.logger = logger
    this.settings = config.guardrail
    this.detectors = config.plan.detectors
    this.severity = options.severity ?? 'warning'
    this.models = openModels(config.models, { logger, holdsProcess: false })
    const setup = createSetup(config, this.models, {
      onDetectorError: (name, error) => logger.error(`The detector ${name} failed.`, { cause: messageOf(error) }),
    })
    const notifier = new Notifier(this.severity, options.onFinding, logger)
    this.reader = new Reader(setup)
    this.runs = new Runs(setup, config.pipeline, {
      logger,
      onChanges: (changes, { findings, conversation }) => {
        for (const change of changes) {
          this.signals.tell(change.finding, conversation)
          notifier.tell(change, findings)
        }
      },
      isOpen: (spanId) => this.reader.open.has(spanId),
      onLeft: (conversation) => this.signals.forgetConversation(conversation),
      onOver: (traceId) => this.signals.forgetTrace(traceId),
      onError: this.onError,
    })
    this.locator = new Locator(this.reader.open, this.signals, (traceId) => this.runs.isWaiting(traceId), logger)
    this.calls = new CallGate(this.runs.gate, this.locator, config.guardrail, logger)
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
  signal(reference?: RunReference, options: SignalOptions = {}): AbortSignal {
    const trigger = this.triggerOf(options)
    try {
      if (reference === undefined) this.locator.warnIfUnsampled()
      const run = runIdOf(reference ?? context.active())
      const known = run ? this.runs.findingsAround(run) : []
      if (run) return this.signals.of(run, trigger, known, this.locator.claimOn(run, known))
      this.logger.warn('signal() was given no trace, so it will never abort. Outside a span, use guard().')
    } catch (error) {
      this.onError(error)
    }
    return new AbortController().signal
  }

  /** Calls `work` with a signal for the findings at the spans that it starts, and returns what `work` returns. */
  guard<Result>(work: (signal: AbortSignal) => Result, options: SignalOptions = {}): Result {
    keepLangChainInContext()
    this.locator.warnIfUnsampled()
    return this.signals.guard(this.triggerOf(options), work)
  }

  /**
   * Wraps a tool's function, whose first parameter is the call's arguments. A call that would do harm is not run, and
   * its result is the reason why.
   */
  gate<Given extends unknown[], Result, Refused = string>(
    tool: string,
    work: (...given: Given) => Result,
    options: GateOptions<Refused> = {},
  ): (...given: Given) => Gated<Result, Refused> {
    if (typeof tool !== 'string' || typeof work !== 'function')
      throw new UserError("gate() takes the tool's name, and then its function.")
    keepLangChainInContext()
    const { onRefusal = ({ reason }) => reason } = options
    const gated = this.calls.wrap(tool, work as (...given: unknown[]) => unknown, this.refusersOf(options), onRefusal)
    return gated as (...given: Given) => Gated<Result, Refused>
  }

  /** Whether a call may run, for an application that runs its tools in one place. */
  async ask(call: ProposedCall, options: AskOptions = {}): Promise<Decision> {
    if (typeof call?.tool !== 'string') throw new UserError('ask() takes { tool, arguments, callId }.')
    return (await this.calls.ask(call, this.refusersOf(options), false)).decision
  }

  onStart(span: OtelSpan): void {
    this.contain(() => {
      const { traceId, spanId } = span.spanContext()
      this.signals.noteStart(traceId.toLowerCase(), spanId, parentIdOf(span))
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
    this.signals.noteActivity(operation)
    this.runs.add(operation)
    this.locator.note(operation)
  }

  private triggerOf({ severity = this.severity, detectors = this.settings.abort_on }: SignalOptions): Trigger {
    const isChosen = choiceOf(detectors, this.detectors, 'The option `detectors`')
    return { severity, isChosen, key: JSON.stringify([severity, detectors]) }
  }

  private refusersOf({ detectors = this.settings.refuse_on }: AskOptions): Choice {
    return choiceOf(detectors, this.detectors, 'The option `detectors`')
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
