import type { Operation } from '../dialects/operation.ts'
import { Sequence } from './sequence.ts'
import type { AgentProfile } from './step.ts'
import { StepBuilder } from './step-builder.ts'

/** One agent's history. */
export class Lane {
  readonly sequence = new Sequence()
  builder: StepBuilder
  profile: AgentProfile = {}
  name: string | undefined
  isDelegated = false

  constructor(readonly id: string) {
    this.builder = new StepBuilder({ id })
  }

  /** Returns whether the past changed, in which case the steps were built anew. */
  apply(): boolean {
    const added = this.sequence.apply()
    if (!added) {
      this.builder = new StepBuilder({ id: this.id })
      this.name = undefined
      this.profile = {}
    }
    for (const { operation } of added ?? this.sequence.entries) {
      this.builder.add(operation)
      this.name ??= operation.agentName
      this.profile = withProfileOf(operation, this.profile)
    }
    return !added
  }
}

/** For each field, the first span that gives it wins. */
function withProfileOf(operation: Operation, profile: AgentProfile): AgentProfile {
  const agent = operation.kind === 'agent' ? operation : undefined
  const allowedActions = operation.signals?.allowedActions
  if (!agent && !allowedActions) return profile
  const offered = { description: agent?.description, instructions: agent?.instructions, allowedActions }
  return { ...Object.fromEntries(Object.entries(offered).filter(([, value]) => value !== undefined)), ...profile }
}
