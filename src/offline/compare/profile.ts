import { openingPromptOf, shortDigestOf, withoutDates } from '../../annotations/system-prompt.ts'
import { descriptionsIn, toolsIn } from '../../annotations/tool-definitions.ts'
import type { Operation } from '../../dialects/operation.ts'
import { withoutSecrets } from '../../findings/mask.ts'
import type { CallUse } from '../../store/calls.ts'
import type { Caches } from '../../support/caches.ts'
import { digest } from '../../support/hash.ts'
import { getOrCreate } from '../../support/maps.ts'
import { squeeze } from '../../support/text.ts'
import { splitSentences } from '../../text/sentences.ts'

/** In how many traces each of some things was seen, in the order in which they were first met. */
export class Shares {
  traces = 0
  readonly counts = new Map<string, number>()

  add(seen: Iterable<string>): void {
    this.traces++
    for (const item of new Set(seen)) this.counts.set(item, (this.counts.get(item) ?? 0) + 1)
  }

  of(item: string): number {
    return (this.counts.get(item) ?? 0) / Math.max(1, this.traces)
  }
}

/** What one agent was given, in the traces in which that is known. */
export interface AgentProfile {
  readonly lines: Shares
  readonly tools: Shares
  /** Each is a digest of the definition, a space, and the tool's name. */
  readonly definitions: Shares
}

/** What the agents of a sample of traces ran with. */
export interface Profile {
  readonly models: Shares
  readonly agents: Shares
  readonly called: Shares
  readonly byAgent: ReadonlyMap<string | null, AgentProfile>
}

export const SAMPLED_TRACES = 200
/** A prompt with the user's name in it is a new text in every run, and each must be read from its span. */
const TEXTS_READ = 40
const TEXTS_OF_AN_AGENT = 4
/** A prompt that is one long paragraph is compared sentence by sentence. */
const LONGEST_LINE = 240

type Text = 'prompt' | 'toolset'

/** The prompts and tool definitions of these spans, by digest. */
export function textsIn(operations: Iterable<Operation>, caches: Caches): Map<string, string> {
  const texts = new Map<string, string>()
  for (const operation of operations)
    for (const text of operation.kind === 'model' ? [openingPromptOf(operation), operation.toolDefinitions] : [])
      if (text) texts.set(shortDigestOf(text, caches), text)
  return texts
}

/** Gathers a profile in two rounds: the calls of each trace, and then the texts that it `wants`. */
export class Profiler {
  /** For each digest whose text is needed, a span that has it. */
  readonly wants = new Map<string, CallUse>()
  private readonly models = new Shares()
  private readonly agents = new Shares()
  private readonly called = new Shares()
  private readonly given: { agent: string | null; text: Text; digests: string[] }[] = []

  get isFull(): boolean {
    return this.called.traces >= SAMPLED_TRACES
  }

  addTrace(uses: readonly CallUse[]): void {
    const ofModels = uses.filter(({ kind }) => kind === 'model')
    this.called.add(uses.flatMap(({ called }) => called))
    if (ofModels.length === 0) return
    this.models.add(ofModels.flatMap(({ model }) => model ?? []))
    this.agents.add(ofModels.flatMap(({ agent }) => agent ?? []))
    for (const agent of new Set(ofModels.map((use) => use.agent)))
      for (const text of ['prompt', 'toolset'] as const)
        this.want(
          ofModels.filter((use) => use.agent === agent),
          text,
        )
  }

  finish(texts: ReadonlyMap<string, string>, caches: Caches): Profile {
    const byAgent = new Map<string | null, AgentProfile>()
    const linesOfPrompts = new Map<string, string[]>()
    for (const { agent, text, digests } of this.given) {
      const known = digests.flatMap((key) => texts.get(key) ?? [])
      if (known.length < digests.length) continue
      const { lines, tools, definitions } = getOrCreate(byAgent, agent, () => ({
        lines: new Shares(),
        tools: new Shares(),
        definitions: new Shares(),
      }))
      if (text === 'prompt') {
        lines.add(known.flatMap((prompt) => getOrCreate(linesOfPrompts, prompt, () => linesOf(prompt, caches))))
        continue
      }
      const offered = known.flatMap((json) => definitionsIn(json, caches))
      // Definitions that were cut short name no tool, which is not to say that none was offered.
      if (offered.length === 0) continue
      tools.add(offered.map(({ name }) => name))
      definitions.add(offered.map(({ name, form }) => `${form} ${name}`))
    }
    return { models: this.models, agents: this.agents, called: this.called, byAgent }
  }

  /** A trace counts only with all that the agent was given in it, or a line would seem to be missing. */
  private want(uses: readonly CallUse[], text: Text): void {
    const distinct = new Map(uses.flatMap((use) => (use[text] === null ? [] : [[use[text], use] as const])))
    const chosen = [...distinct].slice(0, TEXTS_OF_AN_AGENT)
    const unread = chosen.filter(([key]) => !this.wants.has(key))
    const [first] = uses
    if (!first || chosen.length === 0) return
    const isNewAgent = !this.given.some((each) => each.agent === first.agent && each.text === text)
    const limit = isNewAgent ? 2 * TEXTS_READ : TEXTS_READ
    if (unread.length > 0 && this.wants.size + unread.length > limit) return
    for (const [key, use] of unread) this.wants.set(key, use)
    this.given.push({ agent: first.agent, text, digests: chosen.map(([key]) => key) })
  }
}

function linesOf(prompt: string, caches: Caches): string[] {
  return withoutDates(withoutSecrets(prompt, caches))
    .split('\n')
    .map(squeeze)
    .flatMap((line) => (line.length > LONGEST_LINE ? splitSentences(line).map(({ text }) => text) : line || []))
}

function definitionsIn(json: string, caches: Caches): { name: string; form: string }[] {
  const descriptions = descriptionsIn(json, caches)
  return [...toolsIn(json, caches)].map(([name, { schema }]) => ({
    name,
    form: digest(withoutDates(JSON.stringify([schema, descriptions.find(({ tool }) => tool === name)?.text]))),
  }))
}
