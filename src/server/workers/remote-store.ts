import type { Store } from '../../store/index.ts'

export type UseStore = (table: string, method: string, args: unknown[]) => Promise<unknown>

type Tables = Record<string, Record<string, (...args: unknown[]) => Promise<unknown>>>

export function lendStore(store: Store): UseStore {
  return async (table, method, args) => (store as unknown as Tables)[table]?.[method]?.(...args)
}

/**
 * The store of another thread, since the embedded ClickHouse has one connection. It has only the methods of the
 * tables, such as `store.records.idsOf`, and they take only what can be copied between threads.
 */
export function remoteStore(use: UseStore): Store {
  const tableNamed = (table: string): object =>
    new Proxy(
      {},
      {
        get:
          (_, method: string) =>
          (...args: unknown[]) =>
            use(table, method, args),
      },
    )
  return new Proxy({}, { get: (_, table: string) => tableNamed(table) }) as Store
}
