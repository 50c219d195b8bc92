import { type Move, runsBeside } from '../reading/move.ts'

export interface Streak {
  readonly moves: Move[]
  /** The moves that counted against the agent. */
  strikes: number
}

/** Counts how often each thing recurs with no change between. */
export class Streaks {
  private readonly streaks = new Map<string, Streak>()

  constructor(private readonly maxStepsBetween: number) {}

  /**
   * Gives the streak if the move is a strike. A return after learning something else is none, unless `newsExcuses`
   * is false, but the streak is kept: an agent may go back to one list as often as it opens another item from it.
   */
  add(key: string, move: Move, { newsExcuses }: { newsExcuses: boolean }): Streak | undefined {
    const streak = this.streaks.get(key)
    const last = streak?.moves.at(-1)
    if (
      !streak ||
      !last ||
      move.lastChange > last.position ||
      move.position - last.position > this.maxStepsBetween + 1
    ) {
      this.streaks.set(key, { moves: [move], strikes: 1 })
      return undefined
    }
    if (move === last || runsBeside(move, last)) return undefined
    streak.moves.push(move)
    if (newsExcuses && move.lastNews > last.position) return undefined
    streak.strikes++
    return streak
  }
}
