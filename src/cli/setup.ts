import { createSetup, type Setup } from '../config/setup.ts'
import type { WorkerHost } from '../config/workers.ts'
import { messageOf } from '../support/errors.ts'
import { type CommandContext, modelsOf } from './context.ts'

/** The pipeline for a command that checks finished runs. Its models are closed afterwards. */
export async function withSetup<T>(
  context: CommandContext,
  use: (setup: Setup, host: WorkerHost) => Promise<T>,
): Promise<T> {
  const models = modelsOf(context)
  const onDetectorError = (detector: string, error: unknown): void =>
    context.logger.error(`The detector ${detector} failed: ${messageOf(error)}`)
  try {
    return await use(createSetup(context.config, models, { onDetectorError }), {
      config: context.config,
      models,
      onDetectorError,
    })
  } finally {
    await models.close()
  }
}
