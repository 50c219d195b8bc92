import type { AnnotatedCall } from '../../annotations/call.ts'
import { isTelling } from '../../annotations/call.ts'
import { isQueryKey } from '../../annotations/effect.ts'
import type { Operation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import { flatMap } from '../../support/arrays.ts'
import { formatCount, listOf, plural } from '../../support/text.ts'
import { shareIn } from '../../text/terms.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { sampleOfCall } from '../loop/rules/samples.ts'
import { named } from '../shared/naming.ts'
import { WasteMeter } from '../shared/waste.ts'
import type { Options } from './options.ts'
import { type Member, namesOf } from './team.ts'
import { delegates, gistOf, likeness, taskOf } from './words.ts'

/** What one agent did, once it has ended. */
interface Work {
  readonly member: Member
  readonly end: Operation
  readonly steps: readonly Step[] | undefined
  reading?: { readonly calls: ReadonlyMap<string, AnnotatedCall>; readonly answer: string | undefined }
  group?: Group
}

/** An agent, and those that did its work again. */
interface Group {
  readonly members: Member[]
  readonly meter: WasteMeter
  size: number
  /** Those that came to the same answer too, the first included. */
  alike: number
  isWarning: boolean
}

const CONFIDENCE = { info: 0.4, warning: 0.8 }
const SAME_ANSWER = 0.4
const EQUAL_ANSWER = 0.66
/** With so many calls each, one agent fewer makes a warning. */
const MANY_CALLS = 4
const MAX_LISTED = 50
const SAMPLED_CALLS = 3

/** Compares the calls of each agent that ends in one trace with those of the agents before it. */
export class DuplicateWork {
  /** A lone agent's calls need no reading. */
  private unread: Work | undefined
  private readonly doneBy = new Map<string, Work>()

  constructor(private readonly context: Context<Options>) {}

  add(member: Member, end: Operation, steps?: readonly Step[]): void {
    if (member.hasSubAgents || (member.models.length === 0 && member.tools.length === 0)) return
    const work: Work = { member, end, steps }
    if (this.doneBy.size === 0 && !this.unread) {
      this.unread = work
      return
    }
    if (this.unread) this.record(this.unread)
    this.unread = undefined
    this.compare(work)
    this.record(work)
  }

  private record(work: Work): void {
    for (const key of this.read(work).calls.keys()) if (!this.doneBy.has(key)) this.doneBy.set(key, work)
  }

  private read(work: Work): NonNullable<Work['reading']> {
    if (work.reading) return work.reading
    const { annotations } = this.context
    const { member, end, steps } = work
    const calls = steps
      ? flatMap(steps, (step) => annotations.calls(step))
      : flatMap(member.tools, (tool) => annotations.callsIn(tool))
    const last = member.models.at(-1)
    const answer = (last && annotations.answer(last)) ?? (end.kind === 'tool' ? end.result : annotations.answer(end))
    work.reading = { calls: new Map(calls.filter(isWork).map((call) => [keyOfWork(call), call])), answer }
    return work.reading
  }

  private compare(work: Work): void {
    const { options, catalog } = this.context
    const { calls, answer } = this.read(work)
    const repeated = [...calls].filter(([key]) => this.doneBy.has(key))
    const sent = repeated.find(([, { effect }]) => effect === 'sends')
    const isSameWork = repeated.length > 0 && repeated.length >= options.duplicate_share * calls.size
    const [key, call] = sent ?? repeated.at(-1) ?? []
    const original = key === undefined ? undefined : this.doneBy.get(key)
    if (!original || !call || !(isSameWork || sent) || this.looksAgain(original, work)) return

    original.group ??= {
      members: [original.member],
      meter: new WasteMeter(catalog),
      size: 1,
      alike: 1,
      isWarning: false,
    }
    const { group } = original
    const before = this.read(original).answer
    // Reviewers read the same files, each for something else.
    const isAlike =
      answer === undefined ||
      before === undefined ||
      this.agree(
        answer,
        before,
        repeated.map(([, each]) => each),
      )
    group.size++
    if (group.members.length < MAX_LISTED) group.members.push(work.member)
    if (isAlike && isSameWork) {
      group.alike++
      for (const model of work.member.models) group.meter.add(model)
    }
    const needed = options.duplicate_agents - (repeated.length >= MANY_CALLS ? 1 : 0)
    group.isWarning ||= group.alike >= Math.max(2, needed) || sent !== undefined
    if (group.isWarning || repeated.length > 1)
      this.report(
        group,
        work,
        repeated.map(([, each]) => each),
        call,
      )
  }

  /** Whether two answers report the same, or only what the calls gave. */
  private agree(a: string, b: string, calls: readonly AnnotatedCall[]): boolean {
    const { annotations, caches } = this.context
    // Translations share their figures, and are other work.
    const [one, other] = [a, b].map((text) => annotations.text(text).language)
    if (one !== undefined && other !== undefined && one !== other) return false
    const [ours = [], theirs = []] = [a, b].map((text) => gistOf(text, caches))
    // One file or setting that all read is where their work starts.
    const isBasis = calls.length === 1 && !calls[0]?.action.fields.some(({ key }) => isQueryKey(key))
    if (isBasis && calls[0]?.action.fields.length === 0) return a === b
    if (isBasis)
      return a === b || Math.min(shareIn(ours, new Set(theirs)), shareIn(theirs, new Set(ours))) >= EQUAL_ANSWER
    const found = new Set(flatMap(calls.slice(0, MAX_LISTED), ({ content }) => gistOf(content?.text ?? '', caches)))
    return likeness(a, b, caches) >= SAME_ANSWER || shareIn(ours, found) >= EQUAL_ANSWER
  }

  /** One agent that is given the same task later is polling or retrying, which is for `loop` to judge. */
  private looksAgain(original: Work, { member, end }: Work): boolean {
    if (original.member.name !== member.name || original.end.endNs > end.startNs) return false
    const [before, now] = [original.member, member].map((each) => {
      const operation = each.models[0]
      return operation && taskOf({ operation, member: each }, this.context.annotations)
    })
    return before === now
  }

  private report(group: Group, { end }: Work, repeated: readonly AnnotatedCall[], chief: AnnotatedCall): void {
    const firsts = group.members.map((member) => member.models[0] ?? (member.end as Operation))
    const agents = namesOf(group.members)
    const severity = group.isWarning ? 'warning' : 'info'
    const tools = [...new Set(repeated.map(({ name }) => named(name)))].slice(0, SAMPLED_CALLS)
    const what = repeated.length > 1 ? `the same ${plural(repeated.length, 'call')}` : 'the same call'
    this.context.report({
      kind: 'duplicate_work',
      severity,
      confidence: CONFIDENCE[severity],
      onset: firsts[0] as Operation,
      key: 'duplicate_work',
      at: end,
      subject: chief.name,
      count: group.size,
      message: `${formatCount(group.size)} agents (${agents.join(', ')}) made ${what} to ${listOf(tools)}, with the same results.`,
      evidence: evidenceOf('repetition', {
        samples: repeated.slice(0, SAMPLED_CALLS).map(sampleOfCall),
        agents,
        span_ids: firsts.map(({ spanId }) => spanId),
      }),
      ...group.meter.waste,
    })
  }
}

/** Running the tests again, or asking whether something is ready, is a check. */
function isWork(call: AnnotatedCall): boolean {
  const { outcome, purpose, signature, isPending, isCut, waits, effect } = call
  const isIdle = waits || effect === 'nothing' || (purpose !== undefined && purpose !== 'lookup')
  return outcome === 'succeeded' && signature !== undefined && !isPending && !isCut && !isIdle && !delegates(call)
}

/** A search in other words that finds the same is the same search. */
function keyOfWork(call: AnnotatedCall): string {
  const { name, content, effect, isEmpty, signature = '' } = call
  return effect === 'reads' && !isEmpty && isTelling(call) ? `${name} ${content?.key}` : signature
}
