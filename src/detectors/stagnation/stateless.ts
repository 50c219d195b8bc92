import { z } from 'zod'
import { UserError } from '../../support/errors.ts'
import { digest } from '../../support/hash.ts'
import { excerpt } from '../../support/text.ts'
import { Periods, STARTING_CONFIDENCE } from '../shared/periods.ts'
import {
  DEFAULT_DRIFT_RULES,
  type DriftPattern,
  type DriftRules,
  diminishingReturns,
  noDrift,
  type Stall,
} from './drift.ts'

export type StagnationPattern = 'spinning' | 'oscillation' | DriftPattern

export interface StagnationResult {
  readonly pattern: StagnationPattern
  readonly detected: boolean
  /** 0 where nothing was detected. */
  readonly confidence: number
  /** Empty where nothing was detected. */
  readonly evidence: {
    /** `spinning`: the repeated text, shortened. */
    readonly sample?: string
    /** `spinning`: how many times in a row. `oscillation`: how many rounds. */
    readonly count?: number
    /** `spinning`: the list that repeats. */
    readonly source?: 'phaseOutputs' | 'errorSignatures'
    /** `oscillation`: the two texts, shortened. */
    readonly samples?: readonly string[]
    /** The drift scores that show it. */
    readonly scores?: readonly number[]
    /** `no_drift`: the mean size of a change. `diminishing_returns`: the mean improvement. */
    readonly mean?: number
  }
}

/** Each list is oldest first. */
export interface ExecutionLists {
  readonly phaseOutputs?: readonly string[]
  readonly errorSignatures?: readonly string[]
  /** The distance from the goal after each iteration, from 0 to 1. */
  readonly driftScores?: readonly number[]
  readonly iteration?: number
}

export interface StagnationSettings {
  /** Equal outputs or errors in a row that are `spinning`. Default 3. */
  readonly spinningThreshold?: number
  /** Rounds of A, B that are `oscillation`. Default 2. */
  readonly oscillationCycles?: number
  /** A smaller change in drift is none. Default 0.01. */
  readonly noDriftEpsilon?: number
  /** The scores in a row over which drift must not change. Default 3. */
  readonly noDriftIterations?: number
}

const listsSchema = z.strictObject({
  phaseOutputs: z.array(z.string()).default([]),
  errorSignatures: z.array(z.string()).default([]),
  driftScores: z.array(z.number()).default([]),
  iteration: z.number().int().min(0).default(0),
})

const settingsSchema = z.strictObject({
  spinningThreshold: z.number().int().min(2).default(3),
  oscillationCycles: z.number().int().min(1).default(2),
  noDriftEpsilon: z.number().positive().default(DEFAULT_DRIFT_RULES.epsilon),
  noDriftIterations: z.number().int().min(2).default(DEFAULT_DRIFT_RULES.noDriftScores),
})

function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(value)
  if (!result.success) throw new UserError(`Cannot use ${what}:\n${z.prettifyError(result.error)}`)
  return result.data
}

/** What an agent has done so far, as plain lists. It keeps its own copies. */
export class ExecutionHistory {
  private constructor(
    readonly phaseOutputs: readonly string[],
    readonly errorSignatures: readonly string[],
    readonly driftScores: readonly number[],
    readonly iteration: number,
  ) {}

  static fromLists(lists: ExecutionLists = {}): ExecutionHistory {
    const { phaseOutputs, errorSignatures, driftScores, iteration } = parse(listsSchema, lists, 'this history')
    return new ExecutionHistory(phaseOutputs, errorSignatures, driftScores, iteration)
  }
}

/** Finds four patterns of stagnation in a history. It keeps nothing between calls. */
export class StagnationDetector {
  private readonly settings: Required<StagnationSettings>

  constructor(settings: StagnationSettings = {}) {
    this.settings = parse(settingsSchema, settings, 'these settings')
  }

  /** One result for each of `spinning`, `oscillation`, `no_drift` and `diminishing_returns`, in that order. */
  detect(history: ExecutionHistory): StagnationResult[] {
    const { noDriftEpsilon: epsilon, noDriftIterations: noDriftScores } = this.settings
    const rules: DriftRules = { ...DEFAULT_DRIFT_RULES, epsilon, noDriftScores }
    return [
      resultOf('spinning', this.spinning(history, 'phaseOutputs') ?? this.spinning(history, 'errorSignatures')),
      resultOf('oscillation', this.oscillation(history.phaseOutputs)),
      resultOf('no_drift', foundOf(noDrift(history.driftScores, rules))),
      resultOf('diminishing_returns', foundOf(diminishingReturns(history.driftScores, rules))),
    ]
  }

  private spinning(history: ExecutionHistory, source: 'phaseOutputs' | 'errorSignatures'): Found | undefined {
    const count = lengthOfRepeat(history[source], 1)
    if (count < this.settings.spinningThreshold) return undefined
    return {
      confidence: STARTING_CONFIDENCE.hash,
      evidence: { sample: excerpt(history[source].at(-1) ?? ''), count, source },
    }
  }

  private oscillation(outputs: readonly string[]): Found | undefined {
    const count = Math.floor(lengthOfRepeat(outputs, 2) / 2)
    if (count < this.settings.oscillationCycles || lengthOfRepeat(outputs, 1) > 1) return undefined
    return {
      confidence: STARTING_CONFIDENCE.structure,
      evidence: { samples: outputs.slice(-2).map((text) => excerpt(text)), count },
    }
  }
}

type Found = Pick<StagnationResult, 'confidence' | 'evidence'>

function resultOf(pattern: StagnationPattern, found: Found | undefined): StagnationResult {
  return { pattern, detected: found !== undefined, confidence: 0, evidence: {}, ...found }
}

function foundOf(stall: Stall | undefined): Found | undefined {
  return stall && { confidence: stall.confidence, evidence: { scores: stall.scores, mean: stall.mean } }
}

/** How many texts at the end repeat with this period. */
function lengthOfRepeat(texts: readonly string[], period: number): number {
  const periods = new Periods()
  const last = texts.map((text) => periods.push(digest(text))).at(-1)
  return last?.find((found) => found.period === period)?.length ?? Math.min(period, texts.length)
}
