import type { AnnotatedCall } from '../../annotations/call.ts'
import { startsHistory } from '../../annotations/inputs.ts'
import { partsOf, textOf } from '../../dialects/message-text.ts'
import type { Operation } from '../../dialects/operation.ts'
import { CLOCK_SLACK_NS } from '../../history/placement.ts'
import { excerpt, formatCount, squeeze } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { loneCallOf } from '../loop/agents/handoffs.ts'
import { MIN_QUOTED_LENGTH, QUOTED_LENGTH, REMARK_LENGTH } from '../loop/agents/invocations.ts'
import { named } from '../shared/naming.ts'
import { WasteMeter } from '../shared/waste.ts'
import type { Options } from './options.ts'
import { isAnother, type Member, type Move, namesOf } from './team.ts'
import { delegates, likeness, payloadOf, taskOf } from './words.ts'

interface Chain {
  /** The first of the moves that passed the task on. */
  readonly moves: Move[]
  readonly task: string
  readonly meter: WasteMeter
  length: number
  tool: string | undefined
  /** Some agent only transferred the conversation, as a router does. */
  hasTransfer: boolean
  state: 'passing' | 'dropped' | 'worked_on'
}

/** A move that passes the task on, if another agent takes it up. */
interface Offer extends Move {
  readonly chain: Chain | undefined
  /** As it was worded for this agent, where it is in a chain. */
  readonly task: string | undefined
  readonly call: AnnotatedCall | undefined
  /** It only took notes, and still has the task. */
  readonly isKept: boolean
}

const CONFIDENCE = { info: 0.4, warning: 0.85 }
const MAX_OFFERS = 16
const MAX_LISTED = 50
const SAME_TASK = 0.3
/** A brief that has grown by more than this holds work. */
const BRIEF_GROWTH = { factor: 2, length: 200 }
/** So many times `chain_length` is waste even if the last agent does the work. */
const WASTEFUL_FACTOR = 2

/** Follows a task from one agent's output into the next one's input, since no agent's span ends while the chain grows. */
export class Chains {
  private offers: Offer[] = []
  private readonly chainOf = new Map<Member, Chain>()

  constructor(private readonly context: Context<Options>) {}

  /** A call that has come back, or an agent that has ended, started nobody. */
  end(operation: Operation): void {
    const isOver = ({ call, operation: asker, isKept }: Offer): boolean => {
      if (isKept || (call && delegates(call))) return false
      if (!call) return operation.spanId === asker.parentSpanId
      return (
        operation.kind === 'tool' &&
        (operation.callId ? operation.callId === call.id : operation.toolName === call.name)
      )
    }
    if (this.offers.some(isOver)) this.offers = this.offers.filter((offer) => !isOver(offer))
  }

  add(move: Move): void {
    const { operation, member } = move
    if (operation.kind !== 'model') return
    const { annotations } = this.context
    const answered = partsOf(operation.input?.slice(-1), 'tool_result').map(({ id }) => id)
    const taken = this.offers.findLast((offer) => this.takesUp(move, offer))
    this.offers = this.offers.filter(
      (offer) => offer !== taken && !(offer.call && !delegates(offer.call) && answered.includes(offer.call.id)),
    )
    const chain = taken && (taken.isKept ? taken.chain : this.extend(taken))
    const task = taken && (taken.isKept || isTransfer(taken) ? taken.task : taskOf(move, annotations))
    const calls = annotations.callsIn(operation)
    const text = textOf(operation.output) ?? ''
    const call = loneCallOf(operation, annotations)
    const isKept = calls.length > 0 && calls.every(isPreparation)
    const isRemark = operation.output !== undefined && calls.length === 0 && text.length <= REMARK_LENGTH
    // A figure of its own is this agent's share of the work.
    const addsFigure = text.match(/\d+/g)?.some((figure) => !task?.includes(figure)) === true
    const mayPass = isRemark || (call !== undefined && !(chain && addsFigure))
    if (isKept ? chain : mayPass)
      this.offers = [...this.offers.slice(1 - MAX_OFFERS), { ...move, chain, task, call, isKept }]
    if (chain) {
      this.chainOf.set(member, chain)
      if (isRemark) chain.state = addsFigure || /[?？]/.test(text) ? 'worked_on' : 'dropped'
      else chain.state = isKept || (call && delegates(call)) ? 'passing' : 'worked_on'
      this.report(chain, operation)
    } else this.noteLaterWork(member, calls, operation)
  }

  /** An agent of the chain may get the task back, and do it. */
  private noteLaterWork(member: Member, calls: readonly AnnotatedCall[], at: Operation): void {
    const chain = this.chainOf.get(member)
    const isWork = (call: AnnotatedCall): boolean =>
      call.name !== chain?.tool && call.purpose !== 'answer' && !delegates(call) && !isPreparation(call)
    if (!chain || !calls.some(isWork)) return
    chain.state = 'worked_on'
    this.report(chain, at)
  }

  private takesUp(move: Move, offer: Offer): boolean {
    const { annotations, caches } = this.context
    const { operation } = move
    if (offer.isKept) return !isAnother(offer, move)
    const isFresh = startsHistory(operation)
    if (!isFresh && offer.call?.purpose !== 'handoff') return false
    if (operation.startNs + CLOCK_SLACK_NS < offer.operation.endNs || !isAnother(offer, move)) return false
    if (isTransfer(offer) && operation.traceId === offer.operation.traceId) return true
    const given = squeeze(taskOf(move, annotations) ?? '')
    const own = offer.task ?? taskOf(offer, annotations) ?? ''
    if (!offer.call) return given !== '' && given === squeeze(own) && operation.traceId === offer.operation.traceId
    const brief = squeeze(payloadOf(offer.call))
    return (
      (brief.length >= MIN_QUOTED_LENGTH || (brief !== '' && brief === given)) &&
      given.includes(brief.slice(0, QUOTED_LENGTH)) &&
      brief.length <= BRIEF_GROWTH.factor * own.length + BRIEF_GROWTH.length &&
      likeness(brief, own, caches) >= SAME_TASK
    )
  }

  private extend(offer: Offer): Chain {
    const { annotations, catalog } = this.context
    const chain = offer.chain ?? {
      moves: [],
      task: taskOf(offer, annotations) ?? '',
      meter: new WasteMeter(catalog),
      length: 0,
      tool: undefined,
      hasTransfer: false,
      state: 'passing',
    }
    if (chain.length++ > 0) chain.meter.add(offer.operation)
    if (chain.moves.length < MAX_LISTED) chain.moves.push({ operation: offer.operation, member: offer.member })
    chain.tool = offer.call?.name
    chain.hasTransfer ||= isTransfer(offer)
    this.chainOf.set(offer.member, chain)
    return chain
  }

  private report({ moves, task, meter, length, tool, hasTransfer, state }: Chain, at: Operation): void {
    const least = this.context.options.chain_length
    const place = { onset: (moves[0] as Move).operation, key: 'passed_down' }
    // Routers above a worker are a design. The worker's short answer may be all that was needed.
    if (length < least || (length === least && (state !== 'dropped' || hasTransfer))) {
      this.context.retract(place)
      return
    }
    const severity = state !== 'worked_on' || length >= WASTEFUL_FACTOR * least ? 'warning' : 'info'
    const through = tool === undefined ? '' : `, last through ${named(tool)}`
    const outcome = state === 'worked_on' ? 'before any worked on it' : 'and none has worked on it'
    this.context.report({
      ...place,
      kind: 'passed_down',
      severity,
      confidence: CONFIDENCE[severity],
      at,
      subject: tool,
      count: length,
      message: `${formatCount(length)} agents in a row passed the whole task on${through}, ${outcome}.`,
      evidence: evidenceOf('repetition', {
        sample: excerpt(task),
        // Most are not named until the chain unwinds.
        agents: namesOf(moves.map(({ member }) => member)),
        span_ids: moves.map(({ operation }) => operation.spanId),
      }),
      ...meter.waste,
    })
  }
}

/** A hand-off of the conversation, which names an agent and words no task. */
function isTransfer({ call }: Offer): boolean {
  return call?.purpose === 'handoff' && !/[\s。，]/.test(payloadOf(call))
}

function isPreparation({ purpose, action, name }: AnnotatedCall): boolean {
  return purpose === 'note' || /todo/i.test(name) || (purpose === 'lookup' && action.fields.length === 0)
}
