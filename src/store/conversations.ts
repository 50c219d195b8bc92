import { byConversation, type Conversation, isUnique } from '../engine/conversations.ts'
import type { Database } from './database.ts'
import { traces } from './schema/results.ts'
import { amongTexts, integer } from './sql.ts'

/** A stored trace, with the conversation that it names. */
export interface Member extends Conversation {
  readonly traceId: string
  readonly spans: number
  readonly logs: number
  readonly spentUsd: number
  readonly budgetUsd: number | null
}

/** Summaries from before schema version 2 know only their root's service, and their reported cost. */
const MEMBER = `conversation_id AS id, trace_id AS traceId, spans, logs, ifNull(spent_usd, ifNull(cost_usd, 0)) AS spentUsd,
  budget_usd AS budgetUsd, if(empty(conversation_services), [service], conversation_services) AS services`

/** Which traces make up a conversation. */
export class Conversations {
  constructor(private readonly database: Database) {}

  /** The conversations with these ids, each as its traces, oldest first. */
  async named(ids: Iterable<string>): Promise<Member[][]> {
    return byConversation(await this.members(ids), (member) => member)
  }

  /** The traces that name these ids, oldest first, and at most `limit` for each id and set of services. */
  members(ids: Iterable<string>, limit?: number): Promise<Member[]> {
    const limited = limit === undefined ? '' : `LIMIT ${integer(limit)} BY id, services`
    return this.select(MEMBER, ids, `ORDER BY id, start_time, trace_id ${limited}`)
  }

  /** Whether any trace that names this id states a budget. */
  async statesBudget(id: string): Promise<boolean> {
    return (await this.select('1', [id], 'AND budget_usd IS NOT NULL LIMIT 1')).length > 0
  }

  private select<Row>(columns: string, ids: Iterable<string>, rest: string): Promise<Row[]> {
    const from = `${this.database.nameOf(traces)} FINAL`
    return this.database.selectAll(
      amongTexts('conversation_id', ids).map((among) => `SELECT ${columns} FROM ${from} WHERE ${among} ${rest}`),
    )
  }
}

/** Of the conversations with one id, those that a user can mean by it and by the name of a service, if given. */
export function chosenBy<Item extends Conversation>(conversations: Item[][], service: string | undefined): Item[][] {
  if (service === undefined) return conversations
  return conversations.filter((members) =>
    members.some(({ id, services }) => isUnique(id) || services.includes(service)),
  )
}

/** Those of the stored traces that belong to this conversation. */
export function membersOf(conversation: Conversation, stored: readonly Member[]): Member[] {
  const [[, ...members] = []] = byConversation<Conversation>([conversation, ...stored], (member) => member)
  return members as Member[]
}
