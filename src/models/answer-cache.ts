import { LRUCache } from 'lru-cache'
import { digest } from '../support/hash.ts'

export interface AnswerCacheOptions<Input, Output> {
  /** All of the input, as one text. */
  textOf(input: Input): string
  compute(inputs: readonly Input[]): Promise<Output[]>
  bytesOf(output: Output): number
  readonly maxBytes: number
}

const ENTRY_OVERHEAD_BYTES = 320
/** Small enough that one request is shared among the workers, and that others need not wait long behind it. */
const BATCH_CHARACTERS = 2048

/** Asks a model about each distinct input once, also while its answer is still on the way. */
export class AnswerCache<Input, Output extends NonNullable<unknown>> {
  private readonly known: LRUCache<string, Output>
  private readonly awaited = new Map<string, Promise<Output>>()

  constructor(private readonly options: AnswerCacheOptions<Input, Output>) {
    this.known = new LRUCache({
      maxSize: options.maxBytes,
      sizeCalculation: (output) => options.bytesOf(output) + ENTRY_OVERHEAD_BYTES,
    })
  }

  answer(inputs: readonly Input[]): Promise<Output[]> {
    let batch = this.newBatch()
    const answers = inputs.map((input) => {
      const text = this.options.textOf(input)
      const key = digest(text)
      const found = this.known.get(key) ?? this.awaited.get(key)
      if (found !== undefined) return found
      if (batch.characters >= BATCH_CHARACTERS) batch = this.newBatch()
      batch.characters += text.length
      const index = batch.inputs.push(input) - 1
      return this.remember(key, batch.outputs, index)
    })
    return Promise.all(answers)
  }

  /** The batch is sent once the current synchronous code has finished adding to it. */
  private newBatch(): { inputs: Input[]; characters: number; outputs: Promise<Output[]> } {
    const inputs: Input[] = []
    const outputs = Promise.resolve().then(() => (inputs.length > 0 ? this.options.compute(inputs) : []))
    return { inputs, characters: 0, outputs }
  }

  private remember(key: string, batch: Promise<Output[]>, index: number): Promise<Output> {
    const answer = batch
      .then((outputs) => {
        const output = outputs[index]
        if (output === undefined) throw new Error('A model gave fewer answers than it was asked for')
        this.known.set(key, output)
        return output
      })
      .finally(() => this.awaited.delete(key))
    this.awaited.set(key, answer)
    return answer
  }
}
