import type { Operation } from '../../dialects/operation.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Context, Processor } from '../detector.ts'
import { defineDetector } from '../detector.ts'
import { Handovers } from './broken-handoff.ts'
import { DuplicateWork } from './duplicate-work.ts'
import { Echoes } from './echo.ts'
import { type Options, optionsSchema } from './options.ts'
import { Chains } from './passed-down.ts'
import { Swarm } from './swarm.ts'
import { type Member, type Move, Team } from './team.ts'

const NO_CONTENT = 'Without the messages of model calls, only `swarm` is checked: turn on content capture.'

/** It reads spans and invocations, but no steps: a run's steps are gone through again when an agent's name arrives. */
function start(context: Context<Options>): Processor<void> {
  const startTrace = () => {
    const team = new Team()
    const [swarm, handovers, work] = [new Swarm(context, team), new Handovers(context), new DuplicateWork(context)]
    return { team, swarm, handovers, work }
  }
  const traces = new Map<string, ReturnType<typeof startTrace>>()
  const traceOf = ({ traceId }: Operation) => getOrCreate(traces, traceId, startTrace)
  const echoes = new Echoes(context)
  const chains = new Chains(context)
  let ended: Member | undefined
  return {
    onOperation(operation) {
      const { team, swarm, handovers, work } = traceOf(operation)
      const member = team.add(operation)
      swarm.add(operation)
      chains.end(operation)
      if (operation.kind === 'agent') ended = member
      if (operation.kind === 'tool') handovers.addResult(operation)
      if (operation.kind === 'tool' && member) work.add(member, operation)
      if (operation.kind === 'model' || operation.kind === 'agent') context.checked()
      if (operation.kind === 'model' && !operation.input && !operation.output) context.skipped(NO_CONTENT)
      const move = member && moveOf(operation, member)
      if (move) for (const check of [echoes, chains, handovers]) check.add(move)
    },
    onAgentEnd({ operation, steps }) {
      if (ended) traceOf(operation).work.add(ended, operation, steps)
    },
  }
}

function moveOf(operation: Operation, member: Member): Move | undefined {
  const isAllThatShows = operation.kind === 'agent' && member.models.length === 0 && !member.hasSubAgents
  return operation.kind === 'model' || isAllThatShows ? { operation, member } : undefined
}

export const coordination = defineDetector({
  name: 'coordination',
  description: 'Agents talk to no end, pass work on or repeat it, lose it between them, or multiply.',
  needs: "model calls or agents' spans",
  family: 'repetition',
  links: [
    { kinds: ['broken_handoff'], leadsTo: ['missing_facts'] },
    { kinds: ['echo', 'passed_down', 'duplicate_work', 'swarm'], leadsTo: ['no_progress'] },
  ],
  kinds: {
    echo: {
      description: 'Agents keep answering each other with nothing new.',
      advice: 'Give an agent a way to stay silent, do not wake one bot with another, and limit the turns.',
    },
    passed_down: {
      description: 'A chain of agents hands on the whole task, and none works on it.',
      advice: 'Take the tool that delegates away from sub-agents, or limit their depth.',
    },
    duplicate_work: {
      description: 'Several agents make the same calls for the same results.',
      advice: 'Give each agent its own part of the task, and tell it what the others have found.',
    },
    broken_handoff: {
      description: "An agent is given a placeholder, or nothing, where another's work should be.",
      advice: 'Check the key under which the earlier output is stored, and make the template fail when it is missing.',
    },
    swarm: {
      description: 'Sub-agents multiply far past the usual. It needs no content.',
      advice: 'Limit how many sub-agents a run may start, and whether they may start their own.',
      family: 'runaway',
    },
  },
  options: optionsSchema,
  tunables: [
    { option: 'echo_turns', kinds: ['echo'], quietest: 24 },
    { option: 'chain_length', kinds: ['passed_down'], quietest: 10 },
    { option: 'duplicate_agents', kinds: ['duplicate_work'], quietest: 12 },
    { option: 'max_agents', kinds: ['swarm'], quietest: 2000, keenest: 10 },
  ],
  checks: [{ scope: 'run', tier: 'text', start }],
})
