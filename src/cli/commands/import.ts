import { existsSync } from 'node:fs'
import { withRedactionKey } from '../../config/redaction-key.ts'
import { CollectorTables } from '../../offline/import/collector-tables.ts'
import { Importer } from '../../offline/import/index.ts'
import { TableImport } from '../../offline/import/table-import.ts'
import type { Batch } from '../../otlp/types.ts'
import type { Store } from '../../store/index.ts'
import { messageOf, UserError } from '../../support/errors.ts'
import { collectAfterGrowthOf } from '../../support/heap.ts'
import { plural } from '../../support/text.ts'
import { type CommandContext, type CommonOptions, contextOf } from '../context.ts'
import { EXIT_BAD_INPUT } from '../exit.ts'
import { ImportProgress } from '../import-progress.ts'
import { readFiles } from '../read-files.ts'
import { withSetup } from '../setup.ts'
import { withStore } from '../store.ts'
import { jsonLine, print } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly format: 'pretty' | 'jsonl'
  readonly from?: string
  readonly since?: Date
  readonly until?: Date
  readonly service?: string
  readonly follow?: boolean
  readonly resource?: Record<string, string>
}

const HEAP_GROWTH_BYTES = 64 * 1024 * 1024
const FOR_TABLES = ['from', 'since', 'until', 'service', 'follow'] as const

/** One import under way. */
interface Job {
  readonly context: CommandContext
  readonly progress: ImportProgress
  /** Something was left out, and has been reported. */
  onLoss(): void
}

export async function run(files: string[], options: Options): Promise<number> {
  collectAfterGrowthOf(HEAP_GROWTH_BYTES)
  const context = await contextOf(options, { import: { from: options.from } })
  const progress = new ImportProgress(context.logger)
  let losses = 0
  const job = { context, progress, onLoss: () => void losses++ }
  await (files.length > 0 ? importFiles(files, options, job) : importTables(options, job))

  const { records, tally } = progress
  if (options.format === 'jsonl')
    await print(
      jsonLine({ type: 'import', ...records, traces: tally.traces, findings: tally.findings, problems: losses }),
    )
  else await print(progress.stored, ...(tally.traces > 0 ? tally.render() : []))
  if (losses === 0) return 0
  context.logger.error(
    `Some of the input was left out: see the ${plural(losses, 'warning')} above. The rest is imported.`,
  )
  return EXIT_BAD_INPUT
}

function importFiles(files: readonly string[], options: Options, job: Job): Promise<void> {
  const misplaced = FOR_TABLES.find((name) => options[name] !== undefined)
  if (misplaced) throw new UserError(`--${misplaced} is for a Collector's tables, so give no files with it.`)
  const missing = files.find((path) => path !== '-' && !existsSync(path))
  if (missing !== undefined) throw new UserError(`${missing}: there is no such file or folder`)
  const { logger } = job.context
  async function* batches(): AsyncGenerator<Batch> {
    for (const path of files) {
      try {
        yield* readFiles([path], logger, job.onLoss, true)
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        logger.warn(error.message)
        job.onLoss()
      }
    }
  }
  return withImporter(options, job, async (importer) => {
    await importer.add(batches())
    await importer.checkSeries()
  })
}

async function importTables(options: Options, job: Job): Promise<void> {
  const { progress, context } = job
  const { logger, config } = context
  const { since, until, service, follow } = options
  if (config.import.from === undefined)
    throw new UserError("Name files to import, or a Collector's ClickHouse with --from URL.")
  const tables = await CollectorTables.open(config.import.from, config.import, service)
  await withImporter(options, job, async (importer, store) => {
    const source = new TableImport(tables, importer, {
      onBadRow(message) {
        logger.warn(message)
        job.onLoss()
      },
      onProgress(done, all) {
        progress.share = follow ? undefined : done / all
      },
      onCaughtUp: () => logger.info(`${progress.line} Following new rows.`),
      onOutage: (error) => logger.warn(`${messageOf(error)} Trying again.`),
    })
    if (follow) await source.follow(since, config.import, store.checkpoints)
    else if ((await source.pass({ since, until })) === 0) logger.warn('The tables have no such rows.')
  }).finally(() => tables.close())
}

function withImporter(
  { resource = {}, detectors: only }: Options,
  { context, progress, onLoss }: Job,
  use: (importer: Importer, store: Store) => Promise<void>,
): Promise<void> {
  const { logger } = context
  const importInto = async (store: Store): Promise<void> => {
    const config = await withRedactionKey(context.config, store)
    return withSetup({ config, logger }, (setup) => {
      const importer = new Importer(store, setup, {
        resource,
        only,
        maxConversationTraces: config.pipeline.max_conversation_traces,
        onStored: progress.onStored,
        onChecked: progress.onChecked,
        onOutdated: progress.onOutdated,
        onSetAside(traceId, reason) {
          logger.warn(`The trace ${traceId} is stored, but could not be checked: ${reason}`)
          onLoss()
        },
      })
      return use(importer, store)
    })
  }
  return withStore(context, importInto, 'importer')
}
