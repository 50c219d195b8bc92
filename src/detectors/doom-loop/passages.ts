import type { Message, Operation } from '../../dialects/operation.ts'
import type { Answer } from './answer.ts'

const NS_PER_SECOND = 1e9

/**
 * A passage is what a model writes while it learns nothing: one answer, or several in a row with no tool, no new
 * input and no pause between them. A loop never outlasts its passage. Repeats around tool calls are for `loop`.
 */
export class Passages {
  private previous: Answer | undefined
  private readonly heard = new Set<string>()

  constructor(private readonly maxPauseSeconds: number) {}

  /** For every span that brings no answer. */
  pass({ kind }: Operation): void {
    if (kind === 'tool' || kind === 'retrieval' || kind === 'model') this.previous = undefined
  }

  /** Whether this answer begins a new passage. */
  opensWith(answer: Answer, newInput: readonly Message[]): boolean {
    // A prod such as "Go on" is news only the first time.
    const news = newInput.filter((message) => message.role !== 'assistant' && !this.heard.has(message.hash))
    for (const message of news) this.heard.add(message.hash)
    const { previous } = this
    this.previous = answer
    if (!previous || previous.callsTools || answer.callsTools || answer.call.input === undefined) return true
    const pauseSeconds = Number(answer.call.startNs - previous.call.endNs) / NS_PER_SECOND
    // Calls that overlap are samples of one prompt.
    const follows = pauseSeconds >= 0 && pauseSeconds < this.maxPauseSeconds
    return !follows || answer.call.traceId !== previous.call.traceId || (news.length > 0 && !previous.isCutOff)
  }
}
