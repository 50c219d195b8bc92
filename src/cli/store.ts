import { openStore, type Store } from '../store/index.ts'
import type { CommandContext } from './context.ts'
import { exitTasks } from './exit.ts'

/** Uses the stored data, through a running `serve` if that holds it. Creates nothing. */
export async function withStore<T>({ config, logger }: CommandContext, use: (store: Store) => Promise<T>): Promise<T> {
  const { data, clickhouse, storage } = config
  const store = await openStore({ role: 'guest', data, clickhouse, storage, logger })
  const close = (): Promise<void> => store.close()
  exitTasks.add(close)
  try {
    return await use(store)
  } finally {
    await close()
    exitTasks.delete(close)
  }
}
