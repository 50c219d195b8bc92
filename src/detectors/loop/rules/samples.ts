import type { AnnotatedCall } from '../../../annotations/call.ts'
import { excerpt, formatCount } from '../../../support/text.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
import type { Sighting } from './rule.ts'

const ARGUMENTS_LENGTH = 120

export function sampleOfCall({ name, arguments: given, content, error }: AnnotatedCall): string {
  return `${excerpt(`${name} ${given ?? ''}`, ARGUMENTS_LENGTH)} → ${excerpt(content?.text ?? error?.type ?? '')}`
}

export function sampleOfStep({ calls: [call], speech }: TrackedStep): string {
  return call ? sampleOfCall(call) : excerpt(speech ?? '')
}

/** The sighting of one call that is made again and again. */
export function repeatOf(steps: readonly TrackedStep[], summary: string, call: AnnotatedCall): Sighting {
  const sample = sampleOfCall(call)
  return {
    kind: 'spinning',
    tier: 'hash',
    items: steps,
    period: 1,
    count: steps.length,
    summary,
    subject: call.name,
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
