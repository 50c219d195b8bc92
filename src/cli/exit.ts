export const EXIT_FAILED = 1
/** For every error, so that 1 always means that the command ran and its check failed. */
export const EXIT_BAD_INPUT = 2

/** What must finish before an early exit. The embedded ClickHouse can deadlock if the process exits during a query. */
export const exitTasks = new Set<() => Promise<void>>()

/** Leaves in the middle of a command. Asked again meanwhile, as by a second Ctrl-C, it does not wait. */
export async function exitEarly(code?: number): Promise<never> {
  const tasks = [...exitTasks]
  if (code !== undefined) exitTasks.clear()
  for (const task of tasks) await task()
  process.exit(code)
}

/** A reader such as `head` may leave early, which is no fault. */
export function onOutputError(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error
  void exitEarly()
}

/** For a server, which must go on taking spans when nobody reads its output any more. */
export function outliveOutput(): void {
  process.stdout.off('error', onOutputError)
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
}
