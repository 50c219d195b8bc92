import { figure } from './figures.ts'

export interface Line {
  readonly measure: string
  readonly ours: string
  readonly beside?: string
  readonly result?: string
}

export interface Settings {
  readonly repeats: number
  /** The share of the full amount of work. */
  readonly scale: number
  /** A folder of labelled runs. */
  readonly corpus?: string
}

export type Row = (settings: Settings) => AsyncGenerator<Line>

interface Goal {
  readonly target: number
  readonly aim?: number
  readonly unit: string
}

function verdict(value: number, { target, aim, unit }: Goal, reaches: (goal: number) => boolean): string {
  const against = (name: string, goal: number) =>
    `${name} ${figure(goal)}${unit} ${reaches(goal) ? 'met' : name === 'target' ? '**missed**' : 'not reached'}`
  const goals = [against('target', target), ...(aim === undefined ? [] : [against('aim', aim)])]
  return `${figure(value)}${unit}: ${goals.join(', ')}`
}

export const atLeast = (value: number, goal: Goal): string => verdict(value, goal, (bound) => value >= bound)
export const atMost = (value: number, goal: Goal): string => verdict(value, goal, (bound) => value <= bound)

export const HEADER = '| Measure | spanwatch | Beside | Result |\n| --- | --- | --- | --- |'

export function render({ measure, ours, beside = '', result = '' }: Line): string {
  return `| ${measure} | ${ours} | ${beside} | ${result} |`
}
