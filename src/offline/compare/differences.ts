import { chanceOfRise } from '../../support/statistics.ts'
import { excerpt } from '../../support/text.ts'
import type { Differences, NameChanges, PromptChange } from './comparison.ts'
import type { AgentProfile, Profile, Shares } from './profile.ts'

/** What varies from run to run, such as a user's name in a prompt, is in few runs of either set. */
const MOST = 0.5
const NOTABLE_SHIFT = 0.25
/** Stricter than for findings, since every tool and agent is tested. */
const UNLIKELY = 0.005
const LINES_LISTED = 40
const NAMES_LISTED = 40
const LINE_LENGTH = 500

export function differencesBetween(base: Profile, head: Profile): Differences {
  const shared = [...head.byAgent].flatMap(([agent, after]) => {
    const before = base.byAgent.get(agent)
    return before ? [{ agent, before, after }] : []
  })
  // An agent that was only renamed has the same job.
  const [onlyBefore, onlyAfter] = [base, head].map(({ byAgent }) => (byAgent.size === 1 ? [...byAgent][0] : undefined))
  if (shared.length === 0 && onlyBefore && onlyAfter)
    shared.push({ agent: onlyAfter[0], before: onlyBefore[1], after: onlyAfter[1] })
  const having = (part: keyof AgentProfile) =>
    shared.filter(({ before, after }) => before[part].traces > 0 && after[part].traces > 0)
  const changesIn = (part: keyof AgentProfile): NameChanges[] =>
    having(part).map(({ before, after }) => inMostOfOne(before[part], after[part]))

  const tools = having('tools').length > 0 ? merged(changesIn('tools')) : inOneAlone(base.called, head.called)
  const redefined = merged(changesIn('definitions')).added.map((entry) => entry.slice(entry.indexOf(' ') + 1))
  return {
    models: modelsIn(base.models, head.models),
    agents: listed(inOneAlone(base.agents, head.agents)),
    prompts: having('lines')
      .map(({ agent, before, after }) => promptChange(agent, inMostOfOne(before.lines, after.lines)))
      .filter(({ added, removed }) => added.length + removed.length > 0),
    tools: { ...listed(tools), changed: names(redefined.filter((name) => !tools.added.includes(name))) },
    has_prompts: having('lines').length > 0,
  }
}

function inMostOfOne(before: Shares, after: Shares): NameChanges {
  const gainedBy = (one: Shares, other: Shares): string[] =>
    [...one.counts.keys()].filter((item) => one.of(item) - other.of(item) > MOST)
  return { added: gainedBy(after, before), removed: gainedBy(before, after) }
}

/** Those that one set never has, and the other in every trace or too often for chance. */
function inOneAlone(before: Shares, after: Shares): NameChanges {
  const ownTo = (one: Shares, other: Shares): string[] =>
    [...one.counts]
      .filter(([item]) => other.traces > 0 && !other.counts.has(item))
      .filter(
        ([, hits]) =>
          hits === one.traces || chanceOfRise({ hits: 0, runs: other.traces }, { hits, runs: one.traces }) <= UNLIKELY,
      )
      .map(([item]) => item)
  return { added: ownTo(after, before), removed: ownTo(before, after) }
}

function modelsIn(before: Shares, after: Shares): Differences['models'] {
  const all = [...new Set([...before.counts.keys(), ...after.counts.keys()])]
  const { added, removed } = inOneAlone(before, after)
  const hasShifted = all.some((model) => Math.abs(after.of(model) - before.of(model)) > NOTABLE_SHIFT)
  if (before.counts.size === 0 || after.counts.size === 0 || (added.length + removed.length === 0 && !hasShifted))
    return []
  return all
    .sort((a, b) => before.of(b) - before.of(a) || after.of(b) - after.of(a))
    .slice(0, NAMES_LISTED)
    .map((model) => ({ model: excerpt(model), base: before.of(model), head: after.of(model) }))
}

function promptChange(agent: string | null, { added, removed }: NameChanges): PromptChange {
  const shown = (lines: readonly string[]) => lines.slice(0, LINES_LISTED).map((line) => excerpt(line, LINE_LENGTH))
  const omitted = Math.max(0, added.length - LINES_LISTED) + Math.max(0, removed.length - LINES_LISTED)
  return { agent, added: shown(added), removed: shown(removed), omitted }
}

function merged(changes: readonly NameChanges[]): NameChanges {
  return { added: changes.flatMap(({ added }) => added), removed: changes.flatMap(({ removed }) => removed) }
}

function names(all: readonly string[]): string[] {
  return [...new Set(all)]
    .sort()
    .slice(0, NAMES_LISTED)
    .map((name) => excerpt(name))
}

function listed({ added, removed }: NameChanges): NameChanges {
  return { added: names(added), removed: names(removed) }
}
