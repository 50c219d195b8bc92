import { embeddedText, stepText } from '../../../annotations/step-text.ts'
import { flatMap } from '../../../support/arrays.ts'
import { excerpt, formatCount } from '../../../support/text.ts'
import type { ModelContext, ModelProcessor } from '../../detector.ts'
import { namesOf } from '../agents/agent-check.ts'
import { type Invocation, InvocationReader } from '../agents/invocations.ts'
import { Incidents } from '../incidents.ts'
import type { LoopOptions } from '../options.ts'
import { runsBeside, type TrackedStep } from '../progress/tracked-step.ts'
import { Progress } from '../progress/tracker.ts'
import type { Sighting } from '../rules/rule.ts'
import { type Circle, Circling, type CirclingRules, type Utterance } from './circling.ts'
import { Facts } from './facts.ts'

type Context = ModelContext<LoopOptions>

const ENGLISH_ONLY_MODEL = /all-minilm|-en\b/i
const SAMPLED_TEXTS = 3

/** An English model puts all texts of another language close together. */
function canJudge(text: string, context: Context): boolean {
  if (context.annotations.text(text).mayBeEnglish || !ENGLISH_ONLY_MODEL.test(context.models.embeddingModel))
    return true
  context.skipped('reworded loops in this language need a multilingual model: set models.embedding_model', 'no_model')
  return false
}

function rulesOf({ similar_steps, max_clusters, similarity }: LoopOptions): CirclingRules {
  return { least: similar_steps, maxStates: max_clusters, similarity }
}

function sightingOf<Item>({ items, states, similarity, texts }: Circle<Item>): Sighting<Item> {
  const sample = texts.slice(-Math.max(states, SAMPLED_TEXTS)).map((text) => excerpt(text))
  const common = {
    items,
    period: states,
    similarity,
    sample: sample.join('\n'),
    count: Math.floor(items.length / states),
  }
  const steps = formatCount(items.length)
  return states === 1
    ? { ...common, kind: 'paraphrase', tier: 'meaning', summary: `The same thing in other words ${steps} times` }
    : { ...common, kind: 'cluster', tier: 'clusters', summary: `Circled among ${states} states for ${steps} steps` }
}

/** What a step said or asked. Its result is left out: equal results would make any two questions look alike. */
function gistOf({ speech, calls }: TrackedStep): string {
  return speech ?? flatMap(calls, ({ action }) => action.fields.map(({ text }) => excerpt(text))).join(' ')
}

function isEmptySearch({ calls }: TrackedStep): boolean {
  return calls.length > 0 && calls.every(({ isEmpty }) => isEmpty)
}

/** That a search found nothing is news only if it was another search, which is what the embeddings are to tell. */
function bringsNews(step: TrackedStep): boolean {
  return step.lastNews === step.position && !isEmptySearch(step)
}

/** Reworded and circling steps of one agent. */
export function checkStepMeaning(context: Context): ModelProcessor {
  const { options, models } = context
  const progress = new Progress(context)
  const incidents = new Incidents(context, 'meaning')
  const facts = new Facts()
  const steps = new Circling<TrackedStep>(models, rulesOf(options))
  const searches = new Circling<TrackedStep>(models, {
    least: options.repeats,
    maxStates: 1,
    similarity: options.query_similarity,
  })
  let previous: TrackedStep | undefined
  let hasModel = false

  async function judge(step: TrackedStep): Promise<Sighting | undefined> {
    const gist = gistOf(step)
    const text = embeddedText(gist)
    const isParallel = previous !== undefined && runsBeside(step, previous)
    // To ask another tool is another approach, however alike the words.
    const triesAnotherTool = step.calls[0]?.name !== previous?.calls[0]?.name
    previous = step
    const isComparable = text !== undefined && step.signature !== undefined && !isParallel
    if (step.startsAfresh || !isComparable) steps.reset()
    if (step.startsAfresh || !isComparable || triesAnotherTool || !isEmptySearch(step)) searches.reset()
    if (!isComparable) return undefined

    const stated = facts.add(gist)
    const utterance: Utterance<TrackedStep> = { item: step, text, news: bringsNews(step) ? 'fact' : stated }
    const circle = (await steps.add(utterance)) ?? (isEmptySearch(step) ? await searches.add(utterance) : undefined)
    if (!circle || !canJudge(circle.texts.join(' '), context)) return undefined
    return { ...sightingOf(circle), subject: step.calls[0]?.name }
  }

  return {
    onOperation: (operation) => progress.observe(operation),
    async onStep(step) {
      const tracked = progress.track(step)
      const text = (models.keepStep || !hasModel) && stepText(step)
      if (text) models.keepStep?.(text)
      // Few runs need the model. That it is missing is said with the first, and not weeks later.
      if (text && !hasModel) {
        await models.embed([])
        hasModel = true
      }
      incidents.add(tracked, await judge(tracked))
    },
  }
}

/** Agents that only talk, and say the same in other words turn after turn. */
export function checkTurnMeaning(context: Context): ModelProcessor {
  const { options, models } = context
  const reader = new InvocationReader(context)
  const incidents = new Incidents(context, 'agents-meaning')
  const facts = new Facts()
  const turns = new Circling<Invocation>(models, rulesOf(options))

  async function judge(turn: Invocation): Promise<Sighting<Invocation> | undefined> {
    const text = embeddedText(turn.speech ?? '')
    if (turn.startsAfresh || turn.followsNewWork || text === undefined) turns.reset()
    if (text === undefined) return undefined
    const circle = await turns.add({ item: turn, text, news: facts.add(turn.speech ?? '') })
    if (!circle || !canJudge(circle.texts.join(' '), context)) return undefined
    const names = namesOf(circle.items.slice(-circle.texts.length))
    if (names.length === 1) return sightingOf(circle)
    const summary = `Agents ${names.join(' and ')} said the same to each other for ${formatCount(circle.items.length)} turns`
    return { ...sightingOf(circle), kind: 'delegation', summary, subject: names.sort().join(', ') }
  }

  return {
    onOperation: (operation) => reader.observe(operation),
    async onAgentEnd(run) {
      const turn = reader.read(run)
      if (turn) incidents.add(turn, await judge(turn))
    },
  }
}
