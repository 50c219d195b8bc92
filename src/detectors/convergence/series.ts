import type { Direction, Options } from './options.ts'

export interface Trend {
  readonly kind: 'plateau' | 'regression' | 'thrashing' | 'divergence'
  /** How many values it spans, up to the latest. */
  readonly steps: number
  /** Follows the metric's name in a sentence. */
  readonly what: string
}

/** So that 0.342 - 0.341 is no more than 0.001. */
const ROUNDING = 1e-9
/** A metric that moves less than this is flat. One this near to perfect has arrived. */
const FLAT = 0.01
/** A fall counts when it is this many times the largest bounce that the metric has lately made by itself. */
const OVER_NOISE = 1.5
const NOISE_STEPS = 20
/** A correlation with time beyond this is a trend. */
const TREND = 0.5
const MIN_SWINGS = 3
const PERCENT = 100
/** Of the usual scales for ratings. */
const TOP_MARKS = [5, 10]

export const rounded = (value: number): number => Number(value.toPrecision(4))

/** One metric's values. Inside, they are turned so that higher is better. */
export class Series {
  readonly values: number[] = []
  private readonly scores: number[] = []
  /** For each value, the place of the best one up to it. */
  private readonly bestAt: number[] = []
  /** The best level that was held for two values in a row, which one lucky value cannot set. */
  private bestHeld = Number.NEGATIVE_INFINITY
  private worseningSince = 0

  constructor(
    private readonly options: Options,
    readonly direction: Direction | undefined,
    private readonly goal?: number,
  ) {}

  get best(): number {
    return this.values[this.bestAt.at(-1) ?? 0] ?? Number.NaN
  }

  add(value: number): Trend | undefined {
    const score = this.scoreOf(value)
    const previous = this.scores.at(-1)
    const index = this.values.length
    this.bestAt.push(index > 0 && score <= this.scoreOf(this.best) ? (this.bestAt.at(-1) ?? 0) : index)
    this.values.push(value)
    this.scores.push(score)
    if (previous !== undefined) this.bestHeld = Math.max(this.bestHeld, Math.min(previous, score))
    if (previous === undefined || score >= previous) this.worseningSince = index
    if (this.direction === undefined) return this.thrashing() ?? this.plateau()
    return this.divergence() ?? this.thrashing() ?? this.regression() ?? this.plateau() ?? this.standstill()
  }

  /** Whether it has since moved clearly on from a plateau at this level. */
  hasLeft(level: number): boolean {
    const gain = this.scoreOf(this.values.at(-1) ?? level) - this.scoreOf(level)
    return (this.direction === undefined ? Math.abs(gain) : gain) > FLAT * scaleOf([level])
  }

  private scoreOf(value: number): number {
    return this.direction === 'down' ? -value : value
  }

  private divergence(): Trend | undefined {
    const steps = this.values.length - this.worseningSince
    const first = this.values[this.worseningSince] ?? 0
    const last = this.values.at(-1) ?? 0
    const least = Math.max(this.options.divergence_share * Math.abs(first), OVER_NOISE * this.noise())
    if (steps < this.options.divergence_steps || Math.abs(last - first) + ROUNDING < least) return undefined
    const what = `has grown worse at each of ${steps} steps, from ${rounded(first)} to ${rounded(last)}`
    return { kind: 'divergence', steps, what }
  }

  private thrashing(): Trend | undefined {
    const steps = this.options.thrashing_steps
    if (this.values.length < steps) return undefined
    const window = this.values.slice(-steps)
    const limit = this.options.thrashing_deviation * scaleOf(window)
    const { deviation, correlation } = statisticsOf(window)
    if (deviation <= limit + ROUNDING || Math.abs(correlation) > TREND) return undefined
    // One outlier makes a large deviation too.
    const swings = movesOf(window).filter((move) => Math.abs(move) > limit)
    const turns = swings.filter((move, index) => move * (swings[index - 1] ?? 0) < 0).length
    if (turns < Math.min(MIN_SWINGS, steps - 2)) return undefined
    const range = `${rounded(Math.min(...window))} and ${rounded(Math.max(...window))}`
    return { kind: 'thrashing', steps, what: `swings between ${range} with no trend (deviation ${rounded(deviation)})` }
  }

  private regression(): Trend | undefined {
    if (this.values.length < this.options.regression_steps) return undefined
    const level = Math.max(...this.scores.slice(-2))
    const drop = this.scoreOf(this.best) - level
    if (drop <= 0 || drop + ROUNDING < this.options.regression_drop * scaleOf([this.best])) return undefined
    if (this.bestHeld - level < OVER_NOISE * this.noise()) return undefined
    const steps = this.values.length - (this.bestAt.at(-1) ?? 0)
    const what = `has fallen back to ${rounded(this.values.at(-1) ?? 0)} from its best of ${rounded(this.best)}`
    return { kind: 'regression', steps, what }
  }

  private plateau(): Trend | undefined {
    const { plateau_min_steps, plateau_max_steps } = this.options
    const count = this.values.length
    if (count < plateau_min_steps || this.hasArrived()) return undefined
    const window = this.values.slice(-plateau_min_steps)
    const scale = scaleOf(window)
    const range = Math.max(...window) - Math.min(...window)
    // A metric near zero may be gaining fast in proportion.
    const allowed = Math.min(this.options.plateau_gain * scale, FLAT * Math.abs(this.best)) + ROUNDING
    const gainOver = (steps: number): number =>
      this.scoreOf(this.best) - (this.scores[this.bestAt[count - steps] ?? 0] ?? 0)
    const isFlat =
      this.direction === undefined
        ? range <= allowed
        : range <= FLAT * scale + ROUNDING && gainOver(plateau_min_steps) <= allowed
    const isStuck = this.direction !== undefined && count >= plateau_max_steps && gainOver(plateau_max_steps) <= allowed
    if (!isFlat && !isStuck) return undefined
    const steps = isStuck ? plateau_max_steps : plateau_min_steps
    const level = this.direction === undefined ? (window.at(-1) ?? 0) : this.best
    return { kind: 'plateau', steps, what: `has not improved on ${rounded(level)} in ${steps} steps` }
  }

  /** The very same value again shows sooner than a flat one that nothing is changing. */
  private standstill(): Trend | undefined {
    const steps = this.options.plateau_equal_steps
    const window = this.values.slice(-steps)
    const level = this.best
    const mayBeTopMark = this.goal === undefined && TOP_MARKS.includes(level)
    if (window.length < steps || window.some((value) => value !== level) || mayBeTopMark || this.hasArrived())
      return undefined
    return { kind: 'plateau', steps, what: `has been exactly ${rounded(level)} for ${steps} steps` }
  }

  private hasArrived(): boolean {
    if (this.goal !== undefined) return this.scoreOf(this.best) >= this.scoreOf(this.goal)
    if (this.direction === 'down') return Math.abs(this.best) <= FLAT
    return [1, PERCENT].some((perfect) => this.best <= perfect && this.best >= perfect * (1 - FLAT))
  }

  /** The deepest recent dip that the next value undid. A steady fall has none. */
  private noise(): number {
    const moves = movesOf(this.scores.slice(-NOISE_STEPS))
    return Math.max(0, ...moves.map((move, index) => Math.min(move, -(moves[index - 1] ?? 0))))
  }
}

/** Thresholds are for a metric between 0 and 1, and grow with a larger one. */
function scaleOf(values: readonly number[]): number {
  return Math.max(1, ...values.map(Math.abs))
}

function movesOf(values: readonly number[]): number[] {
  return values.slice(1).map((value, index) => value - (values[index] ?? value))
}

/** The sample standard deviation, and the correlation with time. */
function statisticsOf(values: readonly number[]): { deviation: number; correlation: number } {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length
  const middle = (values.length - 1) / 2
  let valueSquares = 0
  let timeSquares = 0
  let products = 0
  for (const [index, value] of values.entries()) {
    valueSquares += (value - mean) ** 2
    timeSquares += (index - middle) ** 2
    products += (value - mean) * (index - middle)
  }
  return {
    deviation: Math.sqrt(valueSquares / (values.length - 1)),
    correlation: products / Math.sqrt(valueSquares * timeSquares),
  }
}
