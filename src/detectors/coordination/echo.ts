import { partsOf, textOf } from '../../dialects/message-text.ts'
import type { Message } from '../../dialects/operation.ts'
import { excerpt, formatCount, listOf } from '../../support/text.ts'
import { keyOf } from '../../text/volatile.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { MIN_QUOTED_LENGTH } from '../loop/agents/invocations.ts'
import { WasteMeter } from '../shared/waste.ts'
import { isEmptyTalk, isPlainlyEmpty, type Saying, sayingOf } from './empty-talk.ts'
import type { Options } from './options.ts'
import { isAnother, type Move, namesOf, promptOf } from './team.ts'
import { payloadOf } from './words.ts'

interface Remark extends Move {
  readonly text: string
  readonly position: number
  /** The latest turns up to this one, once it is known to be part of an exchange. */
  exchange?: readonly Turn[]
}

interface Turn extends Move {
  readonly text: string
  readonly position: number
  readonly saying: Saying
}

interface OpenEcho {
  readonly turns: Turn[]
  readonly meter: WasteMeter
  count: number
  lastPosition: number
}

const CONFIDENCE = { info: 0.4, warning: 0.8, critical: 0.95 }
/** A manager's choice of speaker, or a "sent", may come between a remark and its answer. */
const RECENT_REMARKS = 4
const CRITICAL_FACTOR = 4
const MAX_LISTED_TURNS = 50
const SAMPLED_TURNS = 4

/** Follows who answers whom, by the words that turn up in the next model's input. */
export class Echoes {
  private recent: Remark[] = []
  private readonly endings = new Set<string>()
  private position = 0
  private open: OpenEcho | undefined

  constructor(private readonly context: Context<Options>) {}

  add(move: Move): void {
    const { annotations, options } = this.context
    const [call, another] = annotations.callsIn(move.operation)
    const answer = annotations.answer(move.operation)
    const text = (answer ?? (call && !another ? payloadOf(call) : '')).trim()
    const heard = move.operation.input?.at(-1)
    const task = move.operation.input?.findLast(({ role }) => role === 'user')
    // To use one's task as an argument is no remark.
    if (text === '' || (answer === undefined && task && wordsIn(task).includes(text))) return
    // A sub-agent's result that goes on upwards is not answered.
    const reportsBack = answer !== undefined && heard?.role === 'tool'
    // Nor is a task that goes on downwards.
    const passesOn = answer === undefined && heard?.role !== 'tool' && call?.effect !== 'sends'
    const remark: Remark = { ...move, text, position: this.position++ }
    const answered = this.recent.findLast(
      (earlier) => !reportsBack && !passesOn && isAnother(earlier, move) && this.answers(move, earlier.text),
    )
    this.recent = [...this.recent.slice(1 - RECENT_REMARKS), remark]
    if (!answered) return
    answered.exchange ??= [this.turnOf(answered, [])]
    remark.exchange = [...answered.exchange, this.turnOf(remark, answered.exchange)].slice(-options.echo_turns)
    const { exchange } = remark
    if (exchange.length < options.echo_turns || !takeTurns(exchange)) return
    if (isEmptyTalk(exchange.map(({ saying }) => saying))) this.report(exchange)
  }

  /** Whether these words are the last thing that it was told, but for what a template adds each time. */
  private answers({ operation: { input = [] } }: Move, said: string): boolean {
    const messages = input.slice(-2).map(wordsIn)
    const at = messages.findLastIndex((message) => message.includes(said))
    if (at < 0) return false
    const heard = messages.slice(at).join('\n')
    const ending = heard.slice(heard.lastIndexOf(said) + said.length)
    if (!/[\p{L}\p{N}]/u.test(ending)) return true
    if (said.length < MIN_QUOTED_LENGTH) return false
    const before = this.endings.size
    return this.endings.add(keyOf(ending, this.context.caches)).size === before
  }

  private turnOf({ operation, member, text, position }: Remark, earlier: readonly Turn[]): Turn {
    const before = earlier.map(({ saying }) => saying)
    return { operation, member, text, position, saying: sayingOf(text, before, this.context) }
  }

  private report(exchange: readonly Turn[]): void {
    const { catalog, options } = this.context
    const [first, last] = [exchange[0] as Turn, exchange.at(-1) as Turn]
    if (!this.open || this.open.lastPosition < first.position)
      this.open = { turns: [first], meter: new WasteMeter(catalog), count: 1, lastPosition: first.position }
    const { open } = this
    for (const turn of exchange.filter(({ position }) => position > open.lastPosition)) {
      open.count++
      open.meter.add(turn.operation)
      if (open.turns.length < MAX_LISTED_TURNS) open.turns.push(turn)
    }
    open.lastPosition = last.position
    const isSure = open.count > options.echo_turns || isPlainlyEmpty(exchange.map(({ saying }) => saying))
    const severity = open.count >= CRITICAL_FACTOR * options.echo_turns ? 'critical' : isSure ? 'warning' : 'info'
    const agents = namesOf(open.turns.map(({ member }) => member))
    const who = agents.length > 1 ? listOf(agents) : 'Agents'
    this.context.report({
      kind: 'echo',
      severity,
      confidence: CONFIDENCE[severity],
      onset: (open.turns[0] as Turn).operation,
      key: 'echo',
      at: last.operation,
      subject: agents.toSorted().join(', ') || undefined,
      count: open.count,
      message: `${who} have answered each other for ${formatCount(open.count)} turns with nothing new, last with "${excerpt(last.text, 80)}"`,
      evidence: evidenceOf('repetition', {
        samples: exchange.slice(-SAMPLED_TURNS).map(({ text }) => excerpt(text)),
        agents,
        span_ids: open.turns.map(({ operation }) => operation.spanId),
      }),
      ...open.meter.waste,
    })
  }
}

function wordsIn(message: Message): string {
  return textOf([message]) ?? partsOf([message], 'tool_result').at(-1)?.result ?? ''
}

/** In a pipeline, each speaks once. */
function takeTurns([, ...turns]: readonly Turn[]): boolean {
  return new Set(turns.map(({ member, operation }) => member.whole.name ?? promptOf(operation))).size < turns.length
}
