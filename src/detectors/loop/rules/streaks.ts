import { runsBeside, type TrackedStep } from '../progress/tracked-step.ts'

export interface Streak {
  readonly steps: TrackedStep[]
  /** The steps that counted against the agent. */
  strikes: number
}

/**
 * What makes it reasonable to do a thing again. A fresh start always does. After a `change`, the count starts anew.
 * After other `news` it only stands still: an agent may go back to a list as often as it opens an item from it.
 */
export type Excuse = 'news' | 'change' | 'none'

/** Counts how often each thing recurs without excuse. */
export class Streaks {
  private streaks: Map<string, Streak> | undefined

  constructor(private readonly maxStepsBetween: number) {}

  /** Gives the streak, if this step adds a strike to it. */
  add(key: string, step: TrackedStep, excuse: Excuse): Streak | undefined {
    this.streaks ??= new Map()
    const streak = this.streaks.get(key)
    const last = streak?.steps.at(-1)
    const lastBreak = excuse === 'none' ? step.lastFreshStart : step.lastChange
    if (!streak || !last || lastBreak > last.position || step.position - last.position > this.maxStepsBetween + 1) {
      this.streaks.set(key, { steps: [step], strikes: 1 })
      return undefined
    }
    if (step === last || runsBeside(step, last)) return undefined
    streak.steps.push(step)
    if (excuse === 'news' && step.lastNews > last.position) return undefined
    streak.strikes++
    return streak
  }
}
