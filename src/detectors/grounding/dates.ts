import type { Moment } from '../../text/figures/dates.ts'
import { type Figure, readFigures } from '../../text/figures/figures.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Fault } from '../shared/sources/faults.ts'
import { isEvidence, type Match, type SourceIndex } from '../shared/sources/source-index.ts'

const PASSAGES_SEARCHED = 4
const MIN_CONFLICT_OVERLAP = 0.6
const MS_PER_DAY = 86_400_000
const SECONDS_PER_DAY = 86_400
const SECONDS_PER_MONTH = 2_629_800
const RELATIVE =
  /\b(?:today|tonight|tomorrow|yesterday|ago|later|earlier|(?:next|last|this|coming|following|previous) (?:day|week|weekend|month|quarter|year|\w{3,6}day)|time ?zone|local time|utc|gmt)\b/i
const CONFIDENCE = { conflicting: 0.8, unsourced: 0.65 }

/** Dates, years and times of day that no source gives, and that do not follow from a date and a duration there. */
export function dateFaults(answer: Answer, claim: Claim, isComparable: boolean): Fault[] {
  const years = claim.figures.filter(({ role }) => role === 'year').map(yearAsMoment)
  if (claim.moments.length + years.length === 0) return []
  const sources = answer.sources()
  const absent = [...claim.moments, ...years].filter(({ readings }) => !readings.some((each) => isGiven(each, sources)))
  if (absent.length === 0) return []

  const matches = sources.search(claim.terms, PASSAGES_SEARCHED)
  const passages = [claim, readFigures(answer.question), ...matches.map(({ place }) => place.passage)]
  const durations = passages.flatMap(({ figures }) => figures).flatMap(secondsOf)
  const isRelative = [answer.question, claim.text, matches[0]?.place.passage.text].some((text) =>
    RELATIVE.test(text ?? ''),
  )
  return absent
    .filter(({ kind }) => kind === 'date' || answer.isStrict)
    .filter((moment) => !durations.some((seconds) => followsFrom(moment, seconds, sources)))
    .map((moment) => {
      const rival = matches.find((match) => givesAnother(match, moment))
      const isConflict = rival !== undefined && rival.overlap >= MIN_CONFLICT_OVERLAP && claim.terms.length > 1
      const isFirm = answer.isStrict || isConflict
      return {
        kind: 'date',
        claim,
        place: rival?.place,
        message: `The answer gives the ${moment.kind} ${moment.text}, which is in no source.`,
        confidence: isConflict ? CONFIDENCE.conflicting : CONFIDENCE.unsourced,
        isWeak: !isFirm || isRelative || !isComparable,
        details: { date: moment.text },
      }
    })
}

function yearAsMoment({ text, start, amount }: Figure): Moment {
  return { text, start, kind: 'date', readings: [`${amount}--`] }
}

function isGiven(reading: string, sources: SourceIndex): boolean {
  if (sources.moments.has(reading)) return true
  const [year, month, day] = reading.split('-')
  if (!year || month === undefined) return false
  if (month) return sources.moments.has(`-${month}-${day}`) && isGiven(`${year}--`, sources)
  // A plain number that looks like a year, or a year in short: FY19, 2018/19.
  const isWritten = (amount: number, roles: readonly Figure['role'][]): boolean =>
    sources.figures.near(amount, 0).some(({ figure }) => figure.amount === amount && roles.includes(figure.role))
  return isWritten(Number(year), ['quantity', 'label']) || isWritten(Number(year) % 100, ['label'])
}

function givesAnother({ place }: Match, moment: Moment): boolean {
  return isEvidence(place.source) && place.passage.moments.some(({ kind }) => kind === moment.kind)
}

function secondsOf({ amount, unit }: Figure): number[] {
  return unit?.dimension === 'duration' ? [amount * unit.size, -amount * unit.size] : []
}

function followsFrom(moment: Moment, seconds: number, sources: SourceIndex): boolean {
  return moment.readings.some((reading) => sources.moments.has(shifted(reading, seconds)))
}

function shifted(reading: string, seconds: number): string {
  if (reading.includes(':')) {
    const [hour, minute] = reading.split(':').map(Number)
    const time = new Date(Date.UTC(1970, 0, 1, hour, minute, seconds))
    return Math.abs(seconds) < SECONDS_PER_DAY ? `${time.getUTCHours()}:${time.getUTCMinutes()}` : ''
  }
  const [year, month, day] = reading.split('-')
  const months = seconds / SECONDS_PER_MONTH
  const isInMonths = Number.isInteger(months)
  const start = Date.UTC(Number(year || 1970), Number(month || 1) - 1 + (isInMonths ? months : 0), Number(day || 1))
  const date = new Date(start + (isInMonths ? 0 : Math.trunc(seconds / SECONDS_PER_DAY) * MS_PER_DAY))
  return [year && date.getUTCFullYear(), month && date.getUTCMonth() + 1, day && date.getUTCDate()].join('-')
}
