import { existsSync } from 'node:fs'
import { assertKnownDimensions } from '../../config/dimension-names.ts'
import type { Severity } from '../../detectors/incident.ts'
import type { Dimensions } from '../../findings/dimensions.ts'
import type { Finding } from '../../findings/finding.ts'
import { isObeyed, keysCovering, muteKey } from '../../findings/mute.ts'
import { type Comparison, compareFiles, compareStored, EmptySetError } from '../../offline/compare/index.ts'
import { NoDataError } from '../../store/index.ts'
import { UserError } from '../../support/errors.ts'
import { collectAfterGrowthOf } from '../../support/heap.ts'
import { plural } from '../../support/text.ts'
import { type CommandContext, type CommonOptions, contextOf } from '../context.ts'
import { EXIT_BAD_INPUT, EXIT_FAILED } from '../exit.ts'
import { readFiles } from '../read-files.ts'
import { COMPARISON_RENDERERS } from '../render/comparison.ts'
import { withSetup } from '../setup.ts'
import { withStore } from '../store.ts'
import { print, showStatus } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly format: keyof typeof COMPARISON_RENDERERS
  readonly by?: string
  readonly failOn?: Severity
  readonly severity?: Severity
  readonly since?: Date
  readonly until?: Date
  readonly service?: string
  readonly where?: Dimensions
}

const HEAP_GROWTH_BYTES = 64 * 1024 * 1024
const FOR_STORED_RUNS = ['since', 'until', 'service', 'where'] as const

export async function run(base: string, head: string, options: Options): Promise<number> {
  const context = await contextOf(options)
  const { logger } = context
  const { by, failOn } = options
  const severity = failOn ?? options.severity ?? 'warning'
  let firstLoss: string | undefined
  let comparison: Comparison
  try {
    comparison =
      by === undefined
        ? await ofFiles(context, { base, head, severity }, options, (message) => {
            firstLoss ??= message
          })
        : await ofStored(context, { base, head, severity }, by, options)
  } catch (error) {
    if (!(failOn && error instanceof EmptySetError)) throw error
    logger.error(`--fail-on cannot pass what was not judged. ${error.message}`)
    return EXIT_FAILED
  }
  await print(...COMPARISON_RENDERERS[options.format](comparison))
  if (!failOn) return 0

  if (firstLoss !== undefined) {
    logger.error(`--fail-on cannot pass input that was read only in part. ${firstLoss}.`)
    return EXIT_BAD_INPUT
  }
  for (const reason of comparison.unjudged) logger.error(`--fail-on cannot pass what was not judged. ${reason}`)
  if (!comparison.has_enough_runs) logger.warn('With so few runs, no rise could fail. Give at least 4 on each side.')
  return comparison.has_risen || comparison.unjudged.length > 0 ? EXIT_FAILED : 0
}

interface Sets {
  readonly base: string
  readonly head: string
  readonly severity: Severity
}

function ofStored(context: CommandContext, sets: Sets, by: string, options: Options): Promise<Comparison> {
  const { since, until, service, where: dimensions } = options
  const request = { ...sets, by, filter: { since, until, service, dimensions } }
  return withStore(context, (store) => compareStored(store, context.config, request)).catch((error) => {
    if (error instanceof EmptySetError) assertKnownDimensions(context.config, dimensions)
    throw error
  })
}

async function ofFiles(
  context: CommandContext,
  { base, head, severity }: Sets,
  options: Options,
  onLoss: (message: string) => void,
): Promise<Comparison> {
  const misplaced = FOR_STORED_RUNS.find((name) => options[name] !== undefined)
  if (misplaced) throw new UserError(`--${misplaced} narrows stored runs, so it needs --by.`)
  if (base === '-' && head === '-') throw new UserError('Only one of the two sets can come from standard input.')
  const missing = [base, head].find((path) => path !== '-' && !existsSync(path))
  if (missing !== undefined)
    throw new UserError(
      `${missing}: there is no such file or folder. To compare stored runs, add --by, as in --by version.`,
    )
  collectAfterGrowthOf(HEAP_GROWTH_BYTES)
  const isDismissed = await dismissals(context, options)
  const setAt = (path: string) => ({
    name: path === '-' ? 'standard input' : path,
    batches: readFiles([path], context.logger, onLoss),
  })
  const onProgress = (side: string, runs: number) => showStatus(`Checked ${plural(runs, 'run')} of the ${side}`)
  return withSetup(context, (setup) =>
    compareFiles({ base: setAt(base), head: setAt(head), severity, isDismissed, onProgress }, setup),
  )
}

/** Mutes are kept in storage. Files can be compared with none, unless a flag names some. */
async function dismissals(context: CommandContext, options: Options): Promise<(finding: Finding) => boolean> {
  const marks = await withStore(context, (store) => store.marks.list()).catch((error) => {
    if (error instanceof NoDataError && options.data === undefined && options.clickhouse === undefined) return []
    throw error
  })
  const mutes = new Set(marks.filter(({ mute }) => mute).map(muteKey))
  const wrong = new Map(marks.filter(({ verdict }) => verdict === 'wrong').map((mark) => [mark.finding_id, mark]))
  if (mutes.size > 0) context.logger.info(`Leaving out ${plural(mutes.size, 'muted pattern')}.`)
  return (finding) => {
    const mark = wrong.get(finding.id)
    return (
      (mark !== undefined && (mark.obeyed || !isObeyed(finding))) || keysCovering(finding).some((key) => mutes.has(key))
    )
  }
}
