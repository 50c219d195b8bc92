import type { Action } from '../../../annotations/call.ts'
import { excerpt, formatCount } from '../../../support/text.ts'
import type { Move } from '../reading/move.ts'
import type { Sighting } from './rule.ts'

const ARGUMENTS_LENGTH = 120

export function sampleOfAction({ tool, call, answer }: Action): string {
  return `${excerpt(`${tool} ${call.arguments ?? ''}`, ARGUMENTS_LENGTH)} → ${excerpt(answer ?? call.error?.type ?? '')}`
}

export function sampleOfMove({ deeds: [deed], speech }: Move): string {
  return deed ? sampleOfAction(deed) : excerpt(speech ?? '')
}

/** The sighting of one call that is made again and again. */
export function repeatOf(moves: readonly Move[], summary: string, action: Action): Sighting {
  const sample = sampleOfAction(action)
  return {
    kind: 'spinning',
    tier: 'hash',
    items: moves,
    period: 1,
    count: moves.length,
    summary,
    subject: action.tool,
    sample,
  }
}

export function delegationOf(
  agents: readonly string[],
  rounds: number,
): Pick<Sighting, 'kind' | 'summary' | 'subject'> {
  const names = agents.map((agent) => excerpt(agent))
  const summary = `Agents ${names.join(' and ')} handed the same task back and forth ${formatCount(rounds)} times`
  return { kind: 'delegation', summary, subject: names.toSorted().join(', ') }
}
