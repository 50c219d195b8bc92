import { CONFIG_VARIABLE } from '../../config/environment.ts'
import { ConfigFile } from '../../offline/calibrate/config-file.ts'
import { configText } from '../../offline/calibrate/config-text.ts'
import { type Calibration, calibrate } from '../../offline/calibrate/index.ts'
import { faultyTracesOf } from '../../offline/evaluate/labels.ts'
import { forStoredRuns, readStoredRuns } from '../../offline/stored-runs.ts'
import { UserError } from '../../support/errors.ts'
import { formatCount, plural } from '../../support/text.ts'
import { readTextFile } from '../../support/text-file.ts'
import { contextOf } from '../context.ts'
import { type LabelOptions, withLabels } from '../labelled-input.ts'
import { readFiles } from '../read-files.ts'
import { alignColumns } from '../render/columns.ts'
import { withSetup } from '../setup.ts'
import { note, print, showStatus } from '../terminal.ts'

interface Options extends LabelOptions {
  readonly rate: number
  readonly output?: string
  readonly service?: string
  readonly since?: Date
  readonly until?: Date
}

const TRACES_NAMED = 3
const percent = (rate: number): string => `${Number((rate * 100).toPrecision(2))}%`

export async function run(files: string[], options: Options): Promise<number> {
  const { rate, output, service, since, until } = options
  if (files.length > 0 && (service ?? since ?? until) !== undefined)
    throw new UserError('--service, --since and --until choose among stored runs. Leave them out with files.')
  const named = options.config ?? (process.env[CONFIG_VARIABLE] || undefined)
  const file = output === undefined ? undefined : new ConfigFile(output, named)
  const base = file?.base ?? named
  const context = await contextOf({ ...options, config: base })
  const { config, logger } = context
  const calibration = await withLabels(context, files, options, (labels, store) => {
    const batches = store
      ? readStoredRuns(store, store.records.receivedTraceIds({ service, since, until }))
      : readFiles(files, logger)
    const onProgress = (runs: number): void => showStatus(`Checked ${plural(runs, 'run')}`)
    const faultyTraces = faultyTracesOf(labels)
    return withSetup(context, (setup) =>
      calibrate(batches, { config, setup: store ? forStoredRuns(setup) : setup, rate, faultyTraces, onProgress }),
    )
  })
  if (calibration.runs === 0) throw new UserError('There is no healthy run of an agent to calibrate on.')

  const heading =
    `Calibrated on ${plural(calibration.runs, 'healthy run')} with ${config.models.embedding_model}, ` +
    `for false alarms on at most ${percent(Math.max(rate, calibration.rate))} of runs.`
  const text = configText(base === undefined ? undefined : readTextFile(base), calibration, heading)
  const isWritten = file && (calibration.isRateMet || !file.exists)
  if (isWritten) file.write(text)
  else if (!file) await print(text.trimEnd())
  for (const line of render(calibration, rate)) note(line)
  if (file) note(isWritten ? `Wrote ${output}. Use it with --config.` : `Left ${output} as it was.`)
  return calibration.isRateMet ? 0 : 1
}

function render(calibration: Calibration, rate: number): string[] {
  const { runs, leftOut, alarms, thresholds, harnessTexts, stubborn, incomplete } = calibration
  const changed = thresholds.filter(({ before, value }) => before !== value)
  const rows = changed.map(({ detector, option, before, value }) => [
    `  ${detector}.${option}`,
    `${before}`,
    '→',
    `${value}`,
  ])
  return [
    `Changed ${formatCount(changed.length)} of ${plural(thresholds.length, 'threshold')}.`,
    ...alignColumns(rows),
    ...(harnessTexts.length > 0
      ? [
          `Added ${plural(harnessTexts.length, 'recurring text')} to annotations.harness_texts. Those are not scanned for injection: check that each is yours.`,
        ]
      : []),
    ...(leftOut > 0 ? [`Left out ${plural(leftOut, 'run')} labelled or marked as faulty.`] : []),
    ...[...incomplete].map(
      ([detector, reason]) => `The rate does not cover what ${detector} could not check. ${reason}`,
    ),
    ...[...stubborn].map(
      ([kind, ids]) =>
        `No threshold silences ${kind} in ${plural(ids.length, 'trace')}: ${ids.slice(0, TRACES_NAMED).join(', ')}` +
        (ids.length > TRACES_NAMED ? ', …' : ''),
    ),
    `With this config, ${formatCount(alarms)} of these ${plural(runs, 'run')} would raise an alarm.`,
    conclusionOf(calibration, rate),
  ]
}

function conclusionOf({ isRateMet, runs, alarms, runsNeeded, rate: bound }: Calibration, rate: number): string {
  if (isRateMet) return `A healthy run like these raises one with a probability of at most ${percent(rate)}.`
  const cause =
    alarms > rate * runs
      ? `A rate of ${percent(rate)} cannot be met. Leave out the runs above if they are faulty, or turn their detector off.`
      : `There are too few runs for a rate of ${percent(rate)}: it takes at least ${formatCount(runsNeeded)}.`
  return `${cause} These bear out only ${percent(bound)}.`
}
