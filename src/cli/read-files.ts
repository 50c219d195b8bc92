import { readBatches } from '../otlp/files/read.ts'
import type { Batch } from '../otlp/types.ts'
import type { Logger } from '../support/log.ts'
import { megabytes } from './context.ts'
import { showStatus } from './terminal.ts'

/** The records of the given files and folders, with progress and what was left out on standard error. */
export async function* readFiles(
  paths: readonly string[],
  logger: Logger,
  onLoss?: (message: string) => void,
  keepsGoing = false,
): AsyncGenerator<Batch> {
  for (const path of paths)
    yield* readBatches(path, {
      keepsGoing,
      onProblem(message, isLoss) {
        logger.warn(message)
        if (isLoss) onLoss?.(message)
      },
      onProgress: (bytes) => showStatus(`Reading ${path === '-' ? 'standard input' : path}  ${megabytes(bytes)}`),
    })
}
