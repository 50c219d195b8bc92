/** What must finish before an early exit. The embedded ClickHouse can deadlock if the process exits during a query. */
export const exitTasks = new Set<() => Promise<void>>()

/** Leaves in the middle of a command. Asked again meanwhile, as by a second Ctrl-C, it does not wait. */
export async function exitEarly(code?: number): Promise<never> {
  const tasks = [...exitTasks]
  if (code !== undefined) exitTasks.clear()
  for (const task of tasks) await task()
  process.exit(code)
}
