import { type Config, loadConfig } from '../config/load.ts'
import type { Settings } from '../config/merge.ts'
import { type LocalModels, openModels } from '../models/index.ts'
import type { Logger } from '../support/log.ts'
import { createLogger } from './logger.ts'
import { showStatus } from './terminal.ts'

/** The flags that several commands share. */
export interface CommonOptions {
  readonly config?: string
  readonly data?: string
  readonly clickhouse?: string
  readonly detectors?: readonly string[]
}

export interface CommandContext {
  readonly config: Config
  readonly logger: Logger
}

/** `settings` are a command's own flags, in the shape of the config. */
export async function contextOf(options: CommonOptions, settings: Settings = {}): Promise<CommandContext> {
  const config = await loadConfig({
    file: options.config,
    settings: { data: options.data, clickhouse: options.clickhouse, ...settings },
    env: process.env,
    only: options.detectors,
    logger: createLogger(),
  })
  return { config, logger: createLogger(config.log_format) }
}

const WORTH_ANNOUNCING_BYTES = 1e6

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`
}

/** The local models, with their one-time download shown. */
export function modelsOf({ config, logger }: CommandContext, { givesWay = false } = {}): LocalModels {
  const announced = new Set<string>()
  return openModels(config.models, {
    logger,
    givesWay,
    onProgress(file, doneBytes, totalBytes) {
      if (!announced.has(file) && totalBytes >= WORTH_ANNOUNCING_BYTES)
        logger.info(`Downloading ${file} (${megabytes(totalBytes)}), once.`)
      announced.add(file)
      showStatus(`${file}  ${megabytes(doneBytes)} of ${megabytes(totalBytes)}`)
    },
  })
}
