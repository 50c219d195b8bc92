import { diag } from '@opentelemetry/api'
import { type Config, resolveConfig } from '../config/load.ts'
import type { Detector } from '../detectors/detector.ts'
import type { Severity } from '../detectors/incident.ts'
import { SEVERITIES } from '../detectors/incident.ts'
import type { Finding } from '../findings/finding.ts'
import { UserError } from '../support/errors.ts'
import type { Logger } from '../support/log.ts'
import { suggestion } from '../support/suggest.ts'
import type { Refusal } from './call-gate.ts'

export interface SpanwatchOptions {
  /** Called once for each incident, and again with the status `retracted` if later spans disprove it. */
  readonly onFinding?: (finding: Finding) => unknown
  /** The least severity that calls `onFinding` and aborts a signal. By default `warning`. */
  readonly severity?: Severity
  /** Settings in the shape of the config file. They win over `SPANWATCH_*` variables, which win over the file. */
  readonly config?: Readonly<Record<string, unknown>>
  /** A YAML file of settings. By default the one that `SPANWATCH_CONFIG` names, if any. */
  readonly configFile?: string
  /** Detectors of your own, which run beside ours. */
  readonly detectors?: readonly Detector[]
  /** Hears of faults; `console` will do. By default OpenTelemetry's `diag`, and a warning of the process for each new fault. */
  readonly logger?: Logger
}

export interface SignalOptions {
  /** The least severity that aborts this signal. By default the processor's. */
  readonly severity?: Severity
  /** The detectors, or `detector/kind`, that may abort it. By default `guardrail.abort_on`. */
  readonly detectors?: readonly string[]
}

export interface AskOptions {
  /** The detectors, or `detector/kind`, that may refuse the call. By default `guardrail.refuse_on`. */
  readonly detectors?: readonly string[]
}

export interface GateOptions<Refused> extends AskOptions {
  /** Gives the tool's result for a call that is refused, or throws. By default that is the `reason`, which it should keep. */
  readonly onRefusal?: (refusal: Refusal) => Refused
}

const OPTION_NAMES = ['onFinding', 'severity', 'config', 'configFile', 'detectors', 'logger']

/** A guest in someone's process downloads nothing and starts no thread unless asked, and takes less memory. */
const DEFAULTS = { models: { enabled: false }, pipeline: { history_mb: 128 } }

/** Throws `UserError` for an option or a setting that is wrong. */
export function configOf(options: SpanwatchOptions, logger: Logger): Config {
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name))
  if (unknown) throw new UserError(`Unknown option "${unknown}". ${suggestion(unknown, OPTION_NAMES)}`)
  const { config: settings, configFile: file, detectors, severity } = options
  if (severity !== undefined && !SEVERITIES.includes(severity))
    throw new UserError(`The severity must be one of ${SEVERITIES.join(', ')}.`)
  const config = resolveConfig({ defaults: DEFAULTS, file, env: process.env, settings, detectors, logger })
  if (config.plugins.length > 0 && !detectors)
    logger.warn('The SDK does not load plugins. Import them, and pass them as the option `detectors`.')
  if (!config.models.enabled) logger.info('Checks that need a model are off: set models.enabled to true to run them.')
  return config
}

/** `diag` is silent until it is set up, and a guardrail must not fail unheard. */
function defaultLogger(): Logger {
  const told = new Set<string>()
  const atLevel =
    (level: 'warn' | 'error'): Logger['warn'] =>
    (message, fields) => {
      diag[level](message, fields)
      if (!told.has(message)) process.emitWarning(message, { detail: fields?.cause?.toString() })
      told.add(message)
    }
  return { info: (message, fields) => diag.info(message, fields), warn: atLevel('warn'), error: atLevel('error') }
}

/** The application's logger, which is not trusted never to throw. */
export function loggerOf({ logger = defaultLogger() }: SpanwatchOptions): Logger {
  const atLevel =
    (level: keyof Logger): Logger['info'] =>
    (message, ...fields) => {
      try {
        logger[level](`spanwatch: ${message}`, ...fields)
      } catch {
        // There is nowhere left to say so.
      }
    }
  return { info: atLevel('info'), warn: atLevel('warn'), error: atLevel('error') }
}
