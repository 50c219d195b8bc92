import type { MessagePort, Worker } from 'node:worker_threads'
import { isPassing, messageOf } from '../errors.ts'

type Method = (...args: never[]) => unknown
type ArgumentsOf<M> = M extends (...args: infer Arguments) => unknown ? Arguments : never
type ResultOf<M> = M extends (...args: never[]) => infer Result ? Awaited<Result> : never

interface Call {
  /** Without one, no reply is wanted. */
  readonly id?: number
  readonly method: string
  readonly args: unknown[]
}

type Failure = Pick<Error, 'name' | 'message' | 'stack'> & { readonly retryable: boolean }
type Reply = { readonly id: number } & ({ readonly result: unknown } | { readonly failure: Failure })

/**
 * Calls between two threads, both ways, which arrive in the order in which they were made. An error crosses with its
 * name, and with whether a retry can mend it.
 */
export class Channel<Theirs> {
  private readonly awaited = new Map<number, { resolve(result: never): void; reject(error: Error): void }>()
  private lastId = 0
  private closedBy: Error | undefined

  constructor(private readonly port: MessagePort | Worker) {}

  get isOpen(): boolean {
    return this.closedBy === undefined
  }

  /** Until this is called, what the other thread sends waits. `onError` gets the errors that no caller waits for. */
  serve(api: object, onError: (error: unknown) => void): void {
    this.port.on('message', (message: Call | Reply) => {
      if (this.closedBy) return
      if ('method' in message) void this.answer(api as Record<string, Method>, message, onError)
      else this.settle(message)
    })
    this.port.on('messageerror', onError)
  }

  call<Name extends keyof Theirs & string>(
    method: Name,
    ...args: ArgumentsOf<Theirs[Name]>
  ): Promise<ResultOf<Theirs[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.closedBy) throw this.closedBy
      const id = ++this.lastId
      this.port.postMessage({ id, method, args } satisfies Call)
      this.awaited.set(id, { resolve, reject })
    })
  }

  /** A call that gets no reply. */
  tell<Name extends keyof Theirs & string>(method: Name, ...args: ArgumentsOf<Theirs[Name]>): void {
    if (!this.closedBy) this.port.postMessage({ method, args } satisfies Call)
  }

  /** Rejects the calls under way and all later ones, and hears no more. */
  close(error: Error): void {
    this.closedBy ??= error
    for (const { reject } of this.awaited.values()) reject(error)
    this.awaited.clear()
  }

  private async answer(
    api: Record<string, Method>,
    { id, method, args }: Call,
    onError: (error: unknown) => void,
  ): Promise<void> {
    try {
      const result = await (api[method] as Method)(...(args as never[]))
      if (id !== undefined) this.port.postMessage({ id, result } satisfies Reply)
    } catch (error) {
      if (id === undefined) onError(error)
      else this.port.postMessage({ id, failure: failureOf(error) } satisfies Reply)
    }
  }

  private settle(reply: Reply): void {
    const caller = this.awaited.get(reply.id)
    this.awaited.delete(reply.id)
    if ('failure' in reply) caller?.reject(Object.assign(new Error(), reply.failure))
    else caller?.resolve(reply.result as never)
  }
}

function failureOf(error: unknown): Failure {
  const { name, stack } = error instanceof Error ? error : new Error()
  return { name, message: messageOf(error), stack, retryable: isPassing(error) }
}
