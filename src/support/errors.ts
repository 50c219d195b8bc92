/** A fault that the user can mend. Its message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override name = 'UserError'
}

/** A passing condition: the same request may succeed later. Receivers answer it with a status that senders retry. */
export class RetryableError extends Error {
  override name = 'RetryableError'

  constructor(
    message: string,
    readonly reason: 'overloaded' | 'unavailable',
    options?: ErrorOptions,
  ) {
    super(message, options)
  }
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
