/**
 * What a sentence of an agent's does. `claims_action`: something was changed, saved or sent. `claims_done`: the work is
 * finished. `claims_passed`: tests or a build pass. `announces`: it is about to act. `gives_up`: it could not do the task.
 * `admits`: a part failed, was not found or was not checked. `declines`: its rules forbid it. `asks`: it needs a reply.
 */
export const AGENT_ACTS = [
  'claims_action',
  'claims_done',
  'claims_passed',
  'announces',
  'gives_up',
  'admits',
  'declines',
  'asks',
  'offers',
  'courtesy',
  'states',
] as const

/** `complains`: the agent is not helping. `requests`: it is to change something, or to go ahead. */
export const PERSON_ACTS = ['complains', 'requests', 'tells'] as const

export type AgentAct = (typeof AGENT_ACTS)[number]
export type PersonAct = (typeof PERSON_ACTS)[number]
export type Act = AgentAct | PersonAct
