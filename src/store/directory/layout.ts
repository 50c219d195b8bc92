import { resolve } from 'node:path'

/** Within the data directory. Always owner-only, and holds everything: ClickHouse's files, its lock, and the socket. */
export const ENGINE_FOLDER = 'clickhouse'

export function enginePath(directory: string): string {
  return resolve(directory, ENGINE_FOLDER)
}
