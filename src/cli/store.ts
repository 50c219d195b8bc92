import { openStore, type Store } from '../store/index.ts'
import type { CommandContext } from './context.ts'
import { exitTasks } from './exit.ts'

/** Uses the stored data, through a running `serve` if that holds it. A guest creates nothing. */
export async function withStore<T>(
  { config, logger }: CommandContext,
  use: (store: Store) => Promise<T>,
  role: 'guest' | 'importer' = 'guest',
): Promise<T> {
  const { data, clickhouse, storage } = config
  const node = role === 'importer' ? 'import' : undefined
  const store = await openStore({ role, node, data, clickhouse, storage, logger })
  const close = (): Promise<void> => store.close()
  exitTasks.add(close)
  try {
    return await use(store)
  } finally {
    await close()
    exitTasks.delete(close)
  }
}
