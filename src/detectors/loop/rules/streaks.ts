import { type Move, runsBeside } from '../reading/move.ts'

export interface Streak {
  readonly moves: Move[]
  /** The moves that counted against the agent. */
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

  /** Gives the streak, if this move adds a strike to it. */
  add(key: string, move: Move, excuse: Excuse): Streak | undefined {
    this.streaks ??= new Map()
    const streak = this.streaks.get(key)
    const last = streak?.moves.at(-1)
    const lastBreak = excuse === 'none' ? move.lastFreshStart : move.lastChange
    if (!streak || !last || lastBreak > last.position || move.position - last.position > this.maxStepsBetween + 1) {
      this.streaks.set(key, { moves: [move], strikes: 1 })
      return undefined
    }
    if (move === last || runsBeside(move, last)) return undefined
    streak.moves.push(move)
    if (excuse === 'news' && move.lastNews > last.position) return undefined
    streak.strikes++
    return streak
  }
}
