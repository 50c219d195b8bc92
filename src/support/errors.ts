/** A fault that the user can mend. Its message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override name = 'UserError'
}

/** A passing condition: the same request may succeed later. Receivers answer it with a status that senders retry. */
export class RetryableError extends Error {
  override name = 'RetryableError'
  readonly retryable = true

  constructor(
    message: string,
    readonly reason: 'overloaded' | 'unavailable',
    options?: ErrorOptions,
  ) {
    super(message, options)
  }
}

/**
 * Whether the same call may succeed later. An error of ours says so with `retryable`, and the system's own come from
 * the disk or the network. Any other follows from what the call was given: it is permanent, and no retry mends it.
 */
export function isPassing(error: unknown): boolean {
  if (!(error instanceof Error)) return false
  return 'retryable' in error ? error.retryable === true : 'syscall' in error
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

const FILE_FAULTS = new Map([
  ['ENOENT', 'there is no such file or folder'],
  ['ENOTDIR', 'there is no such file or folder'],
  ['EACCES', 'permission to read it is denied'],
  ['EISDIR', 'it is a folder'],
])

/** Why a file could not be read, in plain words. */
export function fileFaultOf(error: unknown): string {
  return FILE_FAULTS.get(codeOf(error) ?? '') ?? messageOf(error)
}
