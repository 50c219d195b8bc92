import { cosine } from '../../models/vectors.ts'
import { probabilityOf, type Weights } from '../shared/logistic.ts'
import type { Thought } from './answer.ts'
import type { DoomLoopOptions } from './options.ts'
import type { ProseStep } from './prose.ts'
import { overlapOf } from './wording.ts'

export interface Circle {
  readonly steps: readonly ProseStep[]
  readonly detected?: Thought
  readonly signals: CirclingSignals
  readonly confidence: number
}

/** Of a window of steps. */
export interface CirclingSignals {
  /** The mean cosine among them. */
  readonly likeness: number
  /** The same, for the step that is least like the others. */
  readonly weakest: number
  /** Their mean cosine with the steps that led up to them, which is what the topic alone accounts for. */
  readonly lead: number
  /** How far they share words. */
  readonly overlap: number
}

/** Fitted for the default embedding model by `npm run bench:doom -- CORPUS_DIR --fit`. */
const WEIGHTS: Weights<keyof CirclingSignals> = {
  bias: -3.25,
  likeness: 19.1,
  weakest: 8.2,
  lead: -14.5,
  overlap: -37.8,
}
/** The steps before a window that stand for its topic. */
const LEAD_STEPS = 4
/** The step just before a window may already belong to the loop. */
const GAP_STEPS = 1
/** At the end of an answer, windows up to this much longer than the shortest are tried. */
const EXTRA_STEPS = 4
export const LOOK_BACK_STEPS = 16
/** The odds are for reasoning that led nowhere. Anywhere else a loop is far rarer, and needs this many times as much. */
const ODDS_ELSEWHERE = 200
const MAX_NEW_NUMBERS = 2
/** More are a refrain, or a loop for the text tier. */
const MAX_COPIES = 1
const MAX_SHARE_WITH_FIGURES = 0.5
/** Steps this far apart are compared, which suits one thought and two in turn alike. */
const STRIDE = 2
/** For steps that are close to each other and far from what led up to them. */
const HUDDLE = { likeness: 0.5, aboveLead: 0.25, confidence: 0.75 }

/** For an answer that was never finished: the likeliest window that ends with it. */
export function circleAtEnd(steps: readonly ProseStep[], options: DoomLoopOptions): Circle | undefined {
  const last = steps.at(-1)?.thought
  if (last !== last?.answer.thoughts.at(-1)) return undefined
  let best: Circle | undefined
  for (const signalled of windowsAtEnd(steps, options.min_reworded_steps)) {
    const confidence = Math.max(probabilityOf(signalled.signals, WEIGHTS), confidenceOfHuddle(signalled.signals))
    const isBest = confidence > (best?.confidence ?? options.circling_confidence)
    if (isBest) best = { ...signalled, confidence }
  }
  return best
}

/** The fitted test holds shared words against a loop, so it misses rewording that keeps its key words but is beyond ε. */
function confidenceOfHuddle({ likeness, lead }: CirclingSignals): number {
  return likeness >= HUDDLE.likeness && likeness - lead >= HUDDLE.aboveLead ? HUDDLE.confidence : 0
}

export function windowsAtEnd(steps: readonly ProseStep[], shortest: number): Pick<Circle, 'steps' | 'signals'>[] {
  return Array.from({ length: EXTRA_STEPS + 1 }, (_, extra) => steps.length - shortest - extra).flatMap((start) => {
    const signals = signalsOf(steps, start, steps.length)
    return signals ? [{ steps: steps.slice(start), signals }] : []
  })
}

/** The first stretch of overlapping windows that circle, among those that end at `from` or later. */
export function circleWithin(steps: readonly ProseStep[], from: number, options: DoomLoopOptions): Circle | undefined {
  const length = options.min_reworded_steps
  let found: (Omit<Circle, 'steps'> & { start: number; end: number }) | undefined
  for (let end = Math.max(from + 1, length); end <= steps.length && (!found || end - length < found.end); end++) {
    const signals = signalsOf(steps, end - length, end)
    if (!signals) continue
    const odds = probabilityOf(signals, WEIGHTS)
    const confidence = odds / (odds + (1 - odds) * ODDS_ELSEWHERE)
    if (confidence <= options.circling_confidence) continue
    found = { ...(found ?? { start: end - length, detected: steps[end - 1]?.thought, signals, confidence }), end }
  }
  return found && { ...found, steps: steps.slice(found.start, found.end) }
}

/**
 * Rewording that shares no words is no closer, step by step, than coherent prose on one topic, so no ε finds it. But
 * such steps are more alike than their topic and their shared words explain. Undefined for working that
 * brings figures, and for a window with nothing before it.
 */
function signalsOf(steps: readonly ProseStep[], start: number, end: number): CirclingSignals | undefined {
  if (start < 1 || (steps[end - 1]?.inRow ?? 0) < end - start) return undefined
  const window = steps.slice(start, end)
  if (window.filter((step) => step.isCopy).length > MAX_COPIES) return undefined
  const withFigures = window.filter(({ wording }) => wording.figures !== '').length
  if (withFigures >= window.length * MAX_SHARE_WITH_FIGURES) return undefined
  if (window.filter((step) => step.hasNewNumber).length > MAX_NEW_NUMBERS) return undefined

  const leadEnd = Math.max(1, start - GAP_STEPS)
  const lead = steps.slice(Math.max(0, leadEnd - LEAD_STEPS), leadEnd)
  const partnersOf = (index: number) => window.filter((_, other) => other !== index && (other - index) % STRIDE === 0)
  const likenesses = window.map((a, index) => mean(partnersOf(index).map((b) => cosine(a.vector, b.vector))))
  return {
    likeness: mean(likenesses),
    weakest: Math.min(...likenesses),
    lead: mean(window.flatMap((a) => lead.map((b) => cosine(a.vector, b.vector)))),
    overlap: mean(window.flatMap((a, index) => partnersOf(index).map((b) => overlapOf(a.wording, b.wording)))),
  }
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}
