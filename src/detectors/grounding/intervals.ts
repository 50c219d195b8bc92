import { type Figure, readFigures } from '../../text/figures/figures.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Match } from '../shared/sources/source-index.ts'

const PASSAGES_USED = 3
const MAX_POINTS = 12
const SECONDS_PER_MINUTE = 60
const SECONDS_PER_HOUR = 3600
const SECONDS_PER_YEAR = 31_557_600

/** Whether a duration or an age is the time between two dates, years or times of day near the claim. */
export function isInterval(answer: Answer, claim: Claim, figure: Figure, matches: readonly Match[]): boolean {
  const isAge = !figure.unit && /\b(?:aged?|old)\b/i.test(`${answer.question} ${claim.text}`)
  if (figure.unit?.dimension !== 'duration' && !isAge) return false
  const unit = figure.unit?.size ?? SECONDS_PER_YEAR
  const around = matches.slice(0, PASSAGES_USED).flatMap(({ place }) => answer.sources().around(place, 1))
  const passages = [claim, readFigures(answer.question), ...around.map(({ passage }) => passage)]
  const years = passages.flatMap(({ figures }) => figures).filter(({ role }) => role === 'year')
  const readings = [
    ...passages.flatMap(({ moments }) => moments).flatMap(({ readings }) => readings),
    ...years.map(({ amount }) => `${amount}--`),
  ]
  const points = [...new Set(readings)].slice(0, MAX_POINTS).map(secondsAt)
  return points.some((from) =>
    points.some((to) => {
      // The minutes of "1 hour and 30 minutes" are what is left over.
      const spans = unit === SECONDS_PER_MINUTE ? [to - from, (to - from) % SECONDS_PER_HOUR] : [to - from]
      return (
        to > from &&
        spans.some((span) => [Math.floor, Math.round, Number].some((cut) => cut(span / unit) === figure.amount))
      )
    }),
  )
}

function secondsAt(reading: string): number {
  const [first = 0, second = 0, third = 0] = reading.split(/[-:]/).map(Number)
  if (reading.includes(':')) return first * SECONDS_PER_HOUR + second * SECONDS_PER_MINUTE
  return Date.UTC(first, (second || 1) - 1, third || 1) / 1000
}
