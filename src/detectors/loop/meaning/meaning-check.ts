import { embeddedText, stepText } from '../../../annotations/step-text.ts'
import { flatMap } from '../../../support/arrays.ts'
import { excerpt, formatCount } from '../../../support/text.ts'
import { isEnglish } from '../../../text/language.ts'
import type { ModelContext, ModelProcessor } from '../../detector.ts'
import { namesOf } from '../agents/agent-check.ts'
import { type Invocation, InvocationReader } from '../agents/invocations.ts'
import { Incidents } from '../incidents.ts'
import type { LoopOptions } from '../options.ts'
import { type Move, runsBeside } from '../reading/move.ts'
import { SharedMoves } from '../reading/shared-moves.ts'
import type { Sighting } from '../rules/rule.ts'
import { type Circle, Circling, type CirclingRules, type Utterance } from './circling.ts'
import { Facts } from './facts.ts'

type Context = ModelContext<LoopOptions>

const ENGLISH_ONLY_MODEL = /all-minilm|-en\b/i
const SAMPLED_TEXTS = 3

/** An English model puts all texts of another language close together. */
function canJudge(text: string, context: Context): boolean {
  if (isEnglish(text) || !ENGLISH_ONLY_MODEL.test(context.models.embeddingModel)) return true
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

/** What a move said or asked. Its result is left out: equal results would make any two questions look alike. */
function gistOf({ speech, deeds }: Move): string {
  return speech ?? flatMap(deeds, ({ fields }) => fields.map(({ text }) => excerpt(text))).join(' ')
}

function isEmptySearch({ deeds }: Move): boolean {
  return deeds.length > 0 && deeds.every(({ verdict }) => verdict === 'nothing')
}

/** That a search found nothing is news only if it was another search, which is what the embeddings are to tell. */
function bringsNews(move: Move): boolean {
  return move.lastNews === move.position && !isEmptySearch(move)
}

/** Reworded and circling steps of one agent. */
export function checkStepMeaning(context: Context): ModelProcessor {
  const { options, models } = context
  const reader = new SharedMoves(options)
  const incidents = new Incidents(context, 'meaning')
  const facts = new Facts()
  const steps = new Circling<Move>(models, rulesOf(options))
  const searches = new Circling<Move>(models, {
    least: options.repeats,
    maxStates: 1,
    similarity: options.query_similarity,
  })
  let previous: Move | undefined

  async function judge(move: Move): Promise<Sighting | undefined> {
    const gist = gistOf(move)
    const text = embeddedText(gist)
    const isParallel = previous !== undefined && runsBeside(move, previous)
    // To ask another tool is another approach, however alike the words.
    const triesAnotherTool = move.deeds[0]?.tool !== previous?.deeds[0]?.tool
    previous = move
    const isComparable = text !== undefined && move.signature !== undefined && !isParallel
    if (move.startsAfresh || !isComparable) steps.reset()
    if (move.startsAfresh || !isComparable || triesAnotherTool || !isEmptySearch(move)) searches.reset()
    if (!isComparable) return undefined

    const stated = facts.add(gist)
    const utterance: Utterance<Move> = { item: move, text, news: bringsNews(move) ? 'fact' : stated }
    const circle = (await steps.add(utterance)) ?? (isEmptySearch(move) ? await searches.add(utterance) : undefined)
    if (!circle || !canJudge(circle.texts.join(' '), context)) return undefined
    return { ...sightingOf(circle), subject: move.deeds[0]?.tool }
  }

  return {
    onOperation: (operation) => reader.observe(operation),
    async onStep(step) {
      const moves = reader.read(step)
      // Every step is embedded, needed here or not: stored embeddings and the similarity map come from this call.
      const text = stepText(step)
      if (text !== undefined) await models.embed([text])
      for (const move of moves) incidents.add(move, await judge(move))
    },
  }
}

/** Agents that only talk, and say the same in other words turn after turn. */
export function checkTurnMeaning(context: Context): ModelProcessor {
  const { options, models } = context
  const reader = new InvocationReader(options)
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
