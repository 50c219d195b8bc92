import { blockCache } from '../models/trajectory/blocks.ts'
import type { TrajectorySettings } from '../models/trajectory/settings.ts'
import type { TrajectoryArchive } from '../models/trajectory/types.ts'
import type { Models } from '../models/types.ts'

const MEGABYTE = 1024 * 1024

/** The same models, with exact search recording to the archive, and going there for what does not fit in memory. */
export function withSpill(models: Models, archive: TrajectoryArchive, settings: TrajectorySettings): Models {
  const { memory_mb, max_error: maxError } = settings
  const embed = maxError > 0 ? models.embed : undefined
  return { ...models, spill: { archive, blocks: blockCache(memory_mb * MEGABYTE), maxError, embed } }
}
