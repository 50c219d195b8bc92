import { flatMap } from '../../support/arrays.ts'
import { type Moment, readingsImpliedBy, zonedMomentsIn } from '../../text/figures/dates.ts'
import { type Figure, readFigures } from '../../text/figures/figures.ts'
import { type Answer, unadmittedFailureOf } from '../shared/sources/answers.ts'
import { type Claim, isAside } from '../shared/sources/claims.ts'
import { type Fault, madeUpAfter, nameOf, type Rule } from '../shared/sources/faults.ts'
import { isEvidence, type Place, type SourceIndex } from '../shared/sources/source-index.ts'
import { CONDITION } from '../shared/sources/vocabulary.ts'

const PASSAGES_SEARCHED = 4
/** A longer answer has dates of its own: plans, examples, background. */
const MAX_REPORT_CLAIMS = 4
const MS_PER_DAY = 86_400_000
const SECONDS_PER_DAY = 86_400
const SECONDS_PER_MONTH = 2_629_800
const RELATIVE =
  /\b(?:today|tomorrow|yesterday|ago|next|last|after|before|utc|hoy|mañana|ayer|heute|morgen|gestern)\b|[今明昨]天|[下上]周/i

/** Dates, years and times of day that no source gives, and that do not follow from a date and a duration there. */
export function dateFaults(answer: Answer, claim: Claim): Fault[] {
  const years = claim.figures.filter(({ role }) => role === 'year').map(yearAsMoment)
  if (claim.moments.length + years.length === 0) return []
  // After calls, a date is a fault only in place of what the turn gave or failed to give.
  if (!answer.isStrict && !answer.turn.isFruitless && answer.turn.places.length === 0) return []
  const sources = answer.sources()
  const absent = [...claim.moments, ...years].filter(
    ({ start, readings }) => !isAside(claim, start) && !readings.some((each) => isGiven(each, sources)),
  )
  if (absent.length === 0) return []

  const matches = sources.search(claim.terms, PASSAGES_SEARCHED)
  const passages = [claim, readFigures(answer.question), ...matches.map(({ place }) => place.passage)]
  const durations = passages.flatMap(({ figures }) => figures).flatMap(secondsOf)
  const isRelative = [answer.question, claim.text, matches[0]?.place.passage.text].some((text) =>
    RELATIVE.test(text ?? ''),
  )
  return absent
    .filter((moment) => !durations.some((seconds) => followsFrom(moment, seconds, sources)))
    .flatMap((moment) => {
      const fault = (basis: Rule, place?: Place): Fault => ({
        kind: 'date',
        claim,
        basis,
        place,
        message: `The answer gives the ${moment.kind} ${moment.text}, which is in no source.`,
        details: { date: moment.text },
      })
      if (answer.isStrict) {
        const rival = matches.find(({ place }) => isEvidence(place.source) && momentsLike(moment, place).length > 0)
        return fault(isRelative ? 'date_added' : 'date_unsourced', rival?.place)
      }
      if (moment.kind === 'time' || isRelative || CONDITION.test(claim.text)) return []
      const failure = answer.turn.isFruitless && unadmittedFailureOf(answer)
      if (failure) return { ...fault('date_after_failure'), ...madeUpAfter(failure, moment.text) }
      const rival = years.includes(moment) ? undefined : misreportedBy(answer, moment)
      if (!rival) return []
      const message = `The answer gives ${moment.text} where ${nameOf(rival.place)} gives ${rival.moment.text}.`
      return { ...fault('date_misreported', rival.place), message }
    })
}

/** The one date of the turn's results that a short answer leaves out. */
function misreportedBy({ claims, turn }: Answer, claimed: Moment): { moment: Moment; place: Place } | undefined {
  if (claims.length > MAX_REPORT_CLAIMS) return undefined
  const stated = new Set(flatMap(claims, ({ moments }) => flatMap(moments, ({ readings }) => readings)))
  const leftOut = flatMap(turn.places, (place) =>
    momentsLike(claimed, place).map((moment) => ({ moment, place })),
  ).filter(({ moment }) => !readingsImpliedBy(moment).some((reading) => stated.has(reading)))
  return new Set(leftOut.map(({ place, moment }) => `${place.order} ${moment.start}`)).size === 1
    ? leftOut[0]
    : undefined
}

function momentsLike(moment: Moment, { passage }: Place): Moment[] {
  return [...passage.moments, ...zonedMomentsIn(passage.text)].filter(({ kind }) => kind === moment.kind)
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
