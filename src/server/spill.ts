import { blockCache } from '../models/trajectory/blocks.ts'
import type { TrajectorySettings } from '../models/trajectory/settings.ts'
import type { TrajectoryArchive } from '../models/trajectory/types.ts'
import type { Models } from '../models/types.ts'
import type { Background } from '../support/background.ts'
import { MEGABYTE } from '../support/bytes.ts'

/** The same models, with exact search recording to storage, and going there for what does not fit in memory. */
export function withSpill(
  models: Models,
  stored: TrajectoryArchive,
  { memory_mb, max_error: maxError }: TrajectorySettings,
  background: Background,
): Models {
  // In an outage a search waits, since going on without the spilled steps would not be exact.
  const archive: TrajectoryArchive = {
    searchIdsOf: (traceId) => background.persist(() => stored.searchIdsOf(traceId)),
    write: (search, vectors) => background.persist(() => stored.write(search, vectors)),
    candidates: (query) => background.persist(() => stored.candidates(query)),
  }
  const embed = maxError > 0 ? models.embed : undefined
  return { ...models, spill: { archive, blocks: blockCache(memory_mb * MEGABYTE), maxError, embed } }
}
