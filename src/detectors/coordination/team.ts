import { startsHistory } from '../../annotations/inputs.ts'
import { textOf } from '../../dialects/message-text.ts'
import type { AgentOperation, ModelOperation, Operation, ToolOperation } from '../../dialects/operation.ts'
import { getOrCreate } from '../../support/maps.ts'
import { excerpt } from '../../support/text.ts'

const NAME_LENGTH = 60
const MAX_NAMES = 12

/** One agent at work. Until its span ends, it is only the calls that lie below some span that has not. */
export class Member {
  name: string | undefined
  readonly models: ModelOperation[] = []
  readonly tools: ToolOperation[] = []
  /** Its agent's span, or that of the tool that it ran in. */
  end: Operation | undefined
  hasSubAgents = false
  /** Sub-agents that have ended below it, and that no model is yet known to have started. */
  unclaimed = { count: 0, generations: 0, name: '' }
  /** Of the sub-agents that it is known to have started. */
  generations = 0
  joined: Member | undefined

  /** What it has turned out to be part of. */
  get whole(): Member {
    let member: Member = this
    while (member.joined) member = member.joined
    return member
  }
}

/** A model call, or all that is seen of an agent that shows none. */
export interface Move {
  readonly operation: ModelOperation | AgentOperation
  readonly member: Member
}

/** The agents of one trace, put together from spans that end from the inside out. */
export class Team {
  /** How deep the sub-agents that have ended were nested. */
  generations = 0
  private started = 0
  private readonly open = new Map<string, Member>()
  private readonly atWork = new Set<Member>()
  /** Spans that have ended, whose sub-agents may go on in the background. */
  private readonly starters = new Set<string>()
  private readonly lastByName = new Map<string, Member>()

  /** Those that a model started and that have ended, and those at work beside the first. */
  get subAgents(): number {
    return this.started + Math.max(0, this.atWork.size - 1)
  }

  /** Gives the member that made a model call, or that ends with this span. */
  add(operation: Operation): Member | undefined {
    const below = this.open.get(operation.spanId)
    this.open.delete(operation.spanId)
    if (below) this.atWork.delete(below)
    if (operation.kind === 'agent') return this.close(below ?? new Member(), operation)
    if (operation.kind === 'tool') return this.addTool(operation, below)
    if (operation.kind === 'other' && operation.isReview) return undefined
    if (below) this.lift(below, operation)
    if (operation.kind !== 'model') return undefined
    const member = this.above(operation)
    member.name ??= operation.agentName
    member.models.push(operation)
    this.review(member)
    return member
  }

  private addTool(tool: ToolOperation, below: Member | undefined): Member | undefined {
    const caller = this.above(tool)
    caller.tools.push(tool)
    this.starters.add(tool.spanId)
    if (!below) return undefined
    if (isAgent(below)) {
      this.close(below, tool)
      this.claim(caller)
      return below
    }
    below.end = tool
    this.claim(below)
    caller.generations = Math.max(caller.generations, below.generations)
    caller.hasSubAgents ||= below.hasSubAgents
    return undefined
  }

  private close(member: Member, end: AgentOperation | ToolOperation): Member {
    member.end = end
    member.name = end.kind === 'agent' ? (end.agentName ?? end.name) : end.toolName
    const directs = member.models.length > 0 || member.unclaimed.name === roleOf(member)
    if (directs) {
      this.claim(member)
      this.starters.add(end.spanId)
    }
    const starter = this.above(end)
    const wraps = member.hasSubAgents && !directs
    const own = { count: this.comesBack(member) ? 0 : 1, generations: member.generations + 1, name: roleOf(member) }
    addUnclaimed(starter, wraps ? member.unclaimed : own)
    starter.hasSubAgents = true
    if (this.starters.has(end.parentSpanId)) this.claim(starter)
    this.review(starter)
    return member
  }

  /** An agent that takes another turn is sent more than the last time. A new one starts afresh. */
  private comesBack(member: Member): boolean {
    const before = this.lastByName.get(member.name ?? '')
    this.lastByName.set(member.name ?? '', member)
    const [first] = member.models
    if (!before?.end || !member.end || before.end.endNs > member.end.startNs || member.hasSubAgents) return false
    if (first?.input && !startsHistory(first)) return true
    const [earlier = 0, now = 0] = [before.models[0], first].map((model) => model?.usage?.inputTokens)
    return now > earlier + (before.models[0]?.usage?.outputTokens ?? 0)
  }

  private lift(below: Member, wrapper: Operation): void {
    const member = getOrCreate(this.open, wrapper.parentSpanId, () => below)
    if (member !== below) {
      below.joined = member
      for (const model of below.models) member.models.push(model)
      for (const tool of below.tools) member.tools.push(tool)
      member.name ??= below.name
      member.hasSubAgents ||= below.hasSubAgents
      member.generations = Math.max(member.generations, below.generations)
      addUnclaimed(member, below.unclaimed)
    }
    this.review(member)
  }

  private review(member: Member): void {
    if (member.models.length > 0) this.claim(member)
    if (isAgent(member)) this.atWork.add(member)
  }

  private claim(member: Member): void {
    const { count, generations } = member.unclaimed
    if (count === 0) return
    this.started += count
    member.generations = Math.max(member.generations, generations)
    this.generations = Math.max(this.generations, generations)
    member.unclaimed = { count: 0, generations: 0, name: '' }
  }

  private above({ parentSpanId }: Operation): Member {
    return getOrCreate(this.open, parentSpanId, () => new Member())
  }
}

/** One call with no tools may be a node of a graph, or a tool that uses a model. */
function isAgent({ models: [first, second] }: Member): boolean {
  if (second !== undefined) return true
  return first?.input !== undefined && startsHistory(first) && /tool/i.test(first.finishReason ?? '')
}

function addUnclaimed({ unclaimed }: Member, more: Member['unclaimed']): void {
  unclaimed.count += more.count
  unclaimed.generations = Math.max(unclaimed.generations, more.generations)
  unclaimed.name ||= more.name
}

/** `worker-3` and `worker-4` have one role. */
function roleOf({ name = '' }: Member): string {
  return name.replace(/[\d\s._#-]+/g, '') || name
}

/** Whether a later move is known to be another agent's, or another invocation's. */
export function isAnother(earlier: Move, { operation: now }: Move): boolean {
  const { operation: before, member } = earlier
  if (member.whole.end || before.agentName !== now.agentName || promptOf(before) !== promptOf(now)) return true
  const [opening, openingNow] = [before, now].map(({ input }) => input?.find(({ role }) => role !== 'system')?.hash)
  return before.parentSpanId !== now.parentSpanId && (opening !== openingNow || startsHistory(now))
}

export function promptOf({ instructions, input }: Move['operation']): string | undefined {
  return instructions ?? (input?.[0]?.role === 'system' ? textOf(input.slice(0, 1)) : undefined)
}

/** As far as they are known yet. */
export function namesOf(members: readonly Member[]): string[] {
  const names = new Set(members.flatMap(({ whole }) => (whole.name ? excerpt(whole.name, NAME_LENGTH) : [])))
  return [...names].slice(0, MAX_NAMES)
}
