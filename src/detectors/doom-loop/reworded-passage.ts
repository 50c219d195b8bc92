import { compressionRatio, encode } from '../../models/trajectory/codec.ts'
import { toEuclidean } from '../../models/trajectory/distance.ts'
import type { SearchedStep, Trajectory } from '../../models/trajectory/trajectory.ts'
import type { Caches } from '../../support/caches.ts'
import { plural } from '../../support/text.ts'
import { toHundredths } from '../shared/logistic.ts'
import type { Answer, Place } from './answer.ts'
import { type Circle, circleAtEnd, circleWithin, LOOK_BACK_STEPS } from './circling.ts'
import type { DoomLoopOptions } from './options.ts'
import { isProse, ProseReader, type ProseStep } from './prose.ts'
import { hasRecovered, type Loop, samplesOf } from './report.ts'
import { Returns, type Streak } from './returns.ts'
import { Spiral } from './spiral.ts'
import { isNextItem, wordingOf } from './wording.ts'

/** What one agent has written in one trace. */
export interface TraceMemory {
  readonly trajectory: Trajectory
  /** For each step of the trajectory, the step that first said it. */
  readonly ideas: number[]
}

const CONFIDENCE = 0.85
/** Sound reasoning often goes over a doubt a few times before it settles it. */
export const REWORDED_FACTOR = 4
const MIN_ROUNDS_IF_LEFT = 3
/** The codec's ratio is taken over the end of a loop, so that a long one costs no more to report. */
const RATIO_STEPS = 64

/** Reads the answers of one passage. */
export class RewordedPassage {
  private readonly returns: Returns<number>
  private readonly prose: ProseReader
  /** Without their vectors, which would stay in memory for as long as the run is open. */
  private recent: Omit<ProseStep, 'vector'>[] = []
  private circling: Spiral | undefined

  constructor(
    private readonly memory: TraceMemory,
    private readonly options: DoomLoopOptions,
    private readonly seeksCircling: boolean,
    private readonly caches: Caches,
  ) {
    this.prose = new ProseReader(caches)
    this.returns = new Returns({ minReturns: options.min_returns, minRevisits: options.min_reworded_steps - 1 })
  }

  async read(answer: Answer): Promise<Loop[]> {
    const { trajectory } = this.memory
    const texts = answer.thoughts.filter(isProse).map(({ text }) => text)
    const searched = (await trajectory.add(answer.call.spanId, texts)).values()
    const vectors = await trajectory.embed(this.recent.map(({ thought }) => thought.text))
    const steps = this.recent.map((step, index) => ({ ...step, vector: vectors[index] as Float32Array }))
    const firstNew = steps.length
    const streaks = new Set<Streak<number>>()
    for (const thought of answer.thoughts) {
      if (!isProse(thought)) {
        this.returns.interrupt()
        this.prose.interrupt()
        continue
      }
      const found = searched.next().value as SearchedStep
      const step = this.prose.next(thought, found.vector, found.match?.distance === 0)
      const streak = this.follow(step, found)
      steps.push(step)
      if (streak) streaks.add(streak)
    }
    this.recent = steps.slice(-LOOK_BACK_STEPS).map(({ vector: _, ...step }) => step)

    const loops = [...streaks].flatMap((streak) => this.loopOfStreak(streak, steps) ?? [])
    if (!this.seeksCircling) return loops
    const circle =
      (answer.isUnfinished ? circleAtEnd(steps, this.options) : undefined) ??
      circleWithin(steps, firstNew, this.options)
    return [...loops, ...this.loopsOfCircle(circle)]
  }

  private follow(
    { thought, wording, hasNewTerm }: ProseStep,
    { step, match }: SearchedStep,
  ): Streak<number> | undefined {
    const { trajectory, ideas } = this.memory
    const isRevisit =
      match !== undefined && !isNextItem(wording, wordingOf(trajectory.textOf(match.step), this.caches), hasNewTerm)
    const idea = isRevisit ? (ideas[match.step] ?? match.step) : step
    ideas[step] = idea
    return this.returns.add(thought, idea, isRevisit)
  }

  private loopOfStreak(streak: Streak<number>, steps: readonly ProseStep[]): Loop | undefined {
    const { spiral, revisits, ideas } = streak
    if (!spiral) return undefined
    // Working through code or a proof comes back to each of several points once or twice, and then goes on.
    if (!spiral.isOpen && revisits < MIN_ROUNDS_IF_LEFT * ideas.size) return undefined
    const latest = upTo(steps, spiral).slice(-(revisits + ideas.size))
    // Word for word, it is the text tier's to judge, which knows when a copy was asked for.
    if (latest.slice(ideas.size).every((step) => step.isCopy)) return undefined
    const thoughts = ideas.size === 1 ? 'one thought' : plural(ideas.size, 'thought')
    return {
      kind: 'paraphrastic',
      spiral,
      summary: `returns to ${thoughts} in other words ${plural(revisits, 'time')}`,
      samples: [...new Set([...samplesOf(streak), ...latest.map(({ thought }) => thought.text)])],
      count: revisits,
      confidence: CONFIDENCE,
      isWeak: hasRecovered(streak, this.options.recovered_repeats * REWORDED_FACTOR),
      evidence: { method: 'revisits', epsilon: this.options.epsilon, compression_ratio: this.ratioOf(latest) },
    }
  }

  private loopsOfCircle(circle: Circle | undefined): Loop[] {
    const earlier = this.circling
    const thoughts = circle?.steps.map(({ thought }) => thought) ?? []
    const reached = earlier ? (thoughts as Place[]).indexOf(earlier.last) : -1
    if (reached < 0) this.circling = Spiral.over(thoughts, circle?.detected)
    else for (const thought of thoughts.slice(reached + 1)) earlier?.extendTo(thought)
    if (!circle || !this.circling) return []
    return [
      {
        kind: 'paraphrastic',
        spiral: this.circling,
        summary: 'keeps saying the same in other words',
        samples: thoughts.map(({ text }) => text),
        count: this.circling.steps,
        confidence: Math.min(toHundredths(circle.confidence), CONFIDENCE),
        isWeak: false,
        evidence: {
          method: 'circling',
          likeness: toHundredths(circle.signals.likeness),
          compression_ratio: this.ratioOf(circle.steps),
        },
      },
    ]
  }

  private ratioOf(steps: readonly ProseStep[]): number {
    const vectors = steps.slice(-RATIO_STEPS).map(({ vector }) => vector)
    return toHundredths(compressionRatio(encode(vectors, toEuclidean(this.options.epsilon))))
  }
}

function upTo(steps: readonly ProseStep[], { last }: Spiral): ProseStep[] {
  return steps.slice(0, steps.findLastIndex(({ thought }) => thought === last) + 1)
}
