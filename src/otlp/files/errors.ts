/** A fault in a file. `place` is a line or a byte offset, in words. */
export class FileError extends Error {
  override name = 'FileError'

  constructor(
    message: string,
    readonly place?: string,
  ) {
    super(message)
  }
}

/** The file ends in the middle of something, as it does while it is still being written. */
export class CutOffError extends FileError {
  override name = 'CutOffError'
}

/** The file is something else altogether. In a folder, it is passed over. */
export class NotTracesError extends FileError {
  override name = 'NotTracesError'
}

/** A file to pass over that may well hold traces: an archive, or a format that is not read. */
export class UnsupportedError extends NotTracesError {
  override name = 'UnsupportedError'
}

export const FORMATS = 'OTLP as JSON, JSON lines or protobuf, or the JSON of Jaeger, Tempo, Phoenix or Langfuse'
