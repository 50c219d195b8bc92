const IS_SHUT = 0
const CALLS_INSIDE = 1
/** Longer than any one call takes. It matters only if a thread died inside one. */
const MAX_WAIT_MS = 10_000

/**
 * Stopping a thread while it is inside ONNX Runtime aborts the whole process, and `process.exit()` stops them all.
 * So the workers enter it through this gate, which the main thread shuts first.
 */
export class NativeGate {
  constructor(readonly cells: Int32Array = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT))) {}

  async pass<T>(call: () => Promise<T>): Promise<T> {
    Atomics.add(this.cells, CALLS_INSIDE, 1)
    try {
      if (Atomics.load(this.cells, IS_SHUT) === 1) throw new Error('the models are closed')
      return await call()
    } finally {
      Atomics.sub(this.cells, CALLS_INSIDE, 1)
      Atomics.notify(this.cells, CALLS_INSIDE)
    }
  }

  shut(): void {
    Atomics.store(this.cells, IS_SHUT, 1)
  }

  /** Blocks the thread, which is all that a listener for `exit` can do. */
  shutAndWait(): void {
    this.shut()
    for (;;) {
      const inside = Atomics.load(this.cells, CALLS_INSIDE)
      if (inside === 0 || Atomics.wait(this.cells, CALLS_INSIDE, inside, MAX_WAIT_MS) === 'timed-out') return
    }
  }
}
