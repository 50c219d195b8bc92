import type { Thought } from './answer.ts'
import { Spiral } from './spiral.ts'

/** Revisits in a row, with nothing new between them. */
export interface Streak<Idea> {
  /** Each idea that it returns to, with the step that first did. */
  readonly ideas: Map<Idea, Thought>
  revisits: number
  characters: number
  /** Set once it has become a loop. */
  spiral?: Spiral
}

export interface StreakLimits {
  readonly minReturns: number
  readonly minRevisits: number
}

/** "Yes. Yes. Yes. Yes." is an answer to four questions. */
const MIN_REPEATED_CHARACTERS = 40

/**
 * Follows one passage. Saying things a second time is no loop, however many they are: a reply copies its draft, and a
 * recap its working. A streak becomes one when it comes round again to what it has already repeated.
 */
export class Returns<Idea> {
  private readonly trail: { readonly thought: Thought; readonly idea: Idea }[] = []
  private streak: Streak<Idea> | undefined

  constructor(private readonly limits: StreakLimits) {}

  /** Gives the streak that this step belongs to, if that is a loop. */
  add(thought: Thought, idea: Idea, isRevisit: boolean): Streak<Idea> | undefined {
    this.trail.push({ thought, idea })
    if (!isRevisit) return this.interrupt()
    this.streak ??= { ideas: new Map(), revisits: 0, characters: 0 }
    const { streak, limits } = this
    if (!streak.ideas.has(idea)) streak.ideas.set(idea, thought)
    streak.revisits++
    streak.characters += thought.text.length
    const isLoop =
      streak.revisits - streak.ideas.size >= limits.minReturns &&
      streak.revisits >= limits.minRevisits &&
      streak.characters >= MIN_REPEATED_CHARACTERS
    if (streak.spiral) streak.spiral.extendTo(thought)
    else if (isLoop) streak.spiral = this.spiralOf(streak)
    return streak.spiral && streak
  }

  interrupt(): undefined {
    this.streak = undefined
  }

  /** It began with its first round, which was new at the time. */
  private spiralOf({ ideas }: Streak<Idea>): Spiral | undefined {
    const before = this.trail.findLastIndex(({ idea }) => !ideas.has(idea))
    return Spiral.over(this.trail.slice(before + 1).map(({ thought }) => thought))
  }
}
