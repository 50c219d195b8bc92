import { resolveConfig } from '../../src/config/load.ts'
import { createSetup } from '../../src/config/setup.ts'
import { modelsSchema, openModels } from '../../src/models/index.ts'
import { analyze } from '../../src/offline/analyze/index.ts'
import { readBatches } from '../../src/otlp/files/read.ts'
import { silentLogger } from '../../src/support/log.ts'

/** The real models, loaded once for each test file. They run from `dist`, so build first. */
export const realModels = openModels(modelsSchema.parse({}), { logger: silentLogger })
export const noModels = openModels(modelsSchema.parse({ enabled: false }), { logger: silentLogger })

/**
 * Options: only (the detectors to run), settings (as in the config file), models, detectors (further ones).
 * A detector that throws fails the test, unless `onDetectorError` is given.
 */
export function setupFor({ only, settings, models = realModels, detectors, onDetectorError } = {}) {
  const errors = []
  const config = resolveConfig({ only, settings, detectors })
  return { ...createSetup(config, models, { onDetectorError: onDetectorError ?? ((_, e) => errors.push(e)) }), errors }
}

/** Runs the real pipeline. `alarms` are the findings at `warning` or above; `trace` is the first of `traces`. */
export async function analyzeBatches(batches, options = {}) {
  const setup = setupFor(options)
  const findings = []
  const traces = []
  const histories = []
  for await (const result of analyze(batches, setup, options.memoryBytes)) {
    findings.push(...result.findings)
    traces.push(...result.traces)
    histories.push(result.history)
  }
  if (setup.errors.length > 0) throw setup.errors[0]
  const alarms = findings.filter(({ severity }) => severity !== 'info')
  return { findings, alarms, traces, trace: traces[0], histories }
}

/** Takes the options of `setupFor`, and `logs`. */
export function analyzeSpans(spans, options = {}) {
  return analyzeBatches([{ spans, logs: options.logs ?? [] }], options)
}

export function analyzeFile(path, options = {}) {
  const onProblem = (message) => {
    throw new Error(message)
  }
  return analyzeBatches(readBatches(path, { onProblem }), options)
}

/** `['loop/spinning', …]` */
export const kindsOf = (findings) => findings.map(({ detector, kind }) => `${detector}/${kind}`)
