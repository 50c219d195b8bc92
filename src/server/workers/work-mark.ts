const TRACE_ID_BYTES = 16

/** The trace that a worker last worked on, in memory that the main thread can read even if the worker hangs or dies. */
export class WorkMark {
  private readonly bytes: Buffer
  private last: string | undefined

  constructor(readonly memory = new SharedArrayBuffer(TRACE_ID_BYTES)) {
    this.bytes = Buffer.from(memory)
  }

  readonly set = (traceId: string): void => {
    if (traceId !== this.last) this.bytes.write(traceId, 'hex')
    this.last = traceId
  }

  get traceId(): string {
    return this.bytes.toString('hex')
  }
}
