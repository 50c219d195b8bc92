import { matchesOf, replaceIfFound } from '../../support/text.ts'

/** A date or a time of day, as written. */
export interface Moment {
  readonly text: string
  readonly start: number
  readonly kind: 'date' | 'time'
  /** Each way to read it: `2023-6-2`, `2023-6-`, `-6-2` or `17:30`. 6/2/2023 has two, and so has 5:30. */
  readonly readings: readonly string[]
}

const CENTURY = 2000
const LOCALES = ['en', 'es', 'de', 'fr', 'pt', 'it', 'nl', 'ru', 'pl', 'tr']
/** Each month's number by its name in a date, and by its English abbreviation. */
const MONTHS = new Map([
  ...LOCALES.flatMap((locale) => monthsIn(locale, 'long')),
  ...monthsIn('en', 'short'),
  ['sept', 9],
])
const MONTH = String.raw`(${[...MONTHS.keys()].join('|')})(?![\p{LC}\d])\.?`
const DAY = String.raw`([0-3]?\d)(?:st|nd|rd|th|er|º)?(?![\d%]|[.,:]\d)`
const YEAR = String.raw`([12]\d{3})(?!\d)`
const DAY_RANGE = `(?: ?(?:[-–]|to|and|al|y|bis|und) ?${DAY})?`

type Parts = readonly (string | undefined)[]

const HAS_MONTH = new RegExp(String.raw`(?<!\p{L})${MONTH}`, 'iu')
const OTHER_SPACE = /[^\S ]/g
/** Every form has one of these or a month's name, and most sentences with a figure have neither. */
const HAS_DATE_OR_TIME_MARK = /\d(?: ?[-/.] ?\d{1,2} ?[-/.] ?\d| ?[月월点時]| Uhr|:\d| ?[ap]\.?m\b)/i

const FORMS: readonly { kind: Moment['kind']; pattern: RegExp; read(parts: Parts): string[] }[] = [
  {
    kind: 'date',
    pattern: /(?<!\d)([12]\d{3}) ?[-/.] ?([01]?\d) ?[-/.] ?([0-3]?\d)(?!\d)/g,
    read: ([year, month, day]) => dateReadings(year, month, day),
  },
  {
    kind: 'date',
    pattern: /(?<!\d)(?:([12]\d{3}) ?[年년] ?)?([01]?\d) ?[月월] ?(?:([0-3]?\d)(?!\d) ?[日号일]?)?/g,
    read: ([year, month, day]) => (year || day ? dateReadings(year, month, day) : []),
  },
  {
    kind: 'date',
    pattern: /(?<![\d./])([0-3]?\d)(?:[-.]([0-3]?\d)[-.]([12]\d{3})|\/([0-3]?\d)\/([12]\d{3}|\d\d))(?!\d)/g,
    read: ([first, second, year, slashedSecond, slashedYear]) => [
      ...dateReadings(year ?? slashedYear, first, second ?? slashedSecond),
      ...dateReadings(year ?? slashedYear, second ?? slashedSecond, first),
    ],
  },
  {
    kind: 'date',
    pattern: new RegExp(
      String.raw`(?<![\w.,:])${DAY}${DAY_RANGE}(?: of | de |\. ?|[ -])${MONTH}(?:(?:,| del?)?[ -]${YEAR})?`,
      'giu',
    ),
    read: ([day, lastDay, month, year]) => [day, lastDay ?? day].flatMap((each) => dateReadings(year, month, each)),
  },
  {
    kind: 'date',
    pattern: new RegExp(String.raw`(?<!\p{L})${MONTH} {1,12}(?:the )?${DAY}${DAY_RANGE}(?: ?,? ?${YEAR})?`, 'giu'),
    read: ([month, day, lastDay, year]) => [day, lastDay ?? day].flatMap((each) => dateReadings(year, month, each)),
  },
  {
    kind: 'date',
    pattern: new RegExp(String.raw`(?<!\p{L})${MONTH},? (?:of |del? )?${YEAR}`, 'giu'),
    read: ([month, year]) => dateReadings(year, month, undefined),
  },
  {
    kind: 'time',
    pattern: /(?<![\d:.])([01]?\d)(?:[:.]([0-5]?\d))?(?::\d\d)? ?([ap])\.?m\b/gi,
    read: ([hour, minute, half]) => [
      `${(Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0)}:${Number(minute ?? 0)}`,
    ],
  },
  {
    kind: 'time',
    pattern: /(?<![\d:.])([0-2]?\d):([0-5]?\d)(?::\d\d(?:\.\d{1,9})?)?(?!\d)/g,
    read: ([hour, minute]) => [`${Number(hour) % 24}:${Number(minute)}`],
  },
  {
    kind: 'time',
    pattern: /(?<![\d:.])([0-2]?\d)(?:(?:\.([0-5]\d))? Uhr| ?[点時](?!間)(?:([0-5]?\d)分?)?)/g,
    read: ([hour, german, han]) => [`${Number(hour) % 24}:${Number(german ?? han ?? 0)}`],
  },
]

function monthsIn(locale: string, month: 'long' | 'short'): [string, number][] {
  const format = new Intl.DateTimeFormat(locale, { day: 'numeric', month, timeZone: 'UTC' })
  return Array.from({ length: 12 }, (_, index) => {
    const name = format.formatToParts(Date.UTC(CENTURY, index)).find(({ type }) => type === 'month')?.value ?? ''
    return [name.toLowerCase(), index + 1]
  })
}

function dateReadings(year: string | undefined, month: string | undefined, day: string | undefined): string[] {
  const monthNumber = Number(month) || (MONTHS.get(month?.toLowerCase() ?? '') ?? 0)
  if (monthNumber < 1 || monthNumber > 12 || Number(day) < 1 || Number(day) > 31) return []
  const fullYear = year?.length === 2 ? CENTURY + Number(year) : year
  return [`${fullYear ?? ''}-${monthNumber}-${day === undefined ? '' : Number(day)}`]
}

export function startsWithMonth(text: string): boolean {
  return HAS_MONTH.exec(text.slice(0, 20))?.index === 0
}

/** Finds dates and times, and gives the text with them blanked out, so that their digits are not read as figures. */
export function extractMoments(text: string): { moments: Moment[]; rest: string } {
  const moments: Moment[] = []
  let rest = replaceIfFound(text, OTHER_SPACE, ' ')
  const mayHaveMoments = /\d/.test(rest) && (HAS_DATE_OR_TIME_MARK.test(rest) || HAS_MONTH.test(rest))
  for (const { kind, pattern, read } of mayHaveMoments ? FORMS : []) {
    let blanked = ''
    for (const match of matchesOf(pattern, rest)) {
      const readings = [...new Set(read(match.slice(1)))]
      if (readings.length === 0) continue
      moments.push({ text: match[0].replace(/\.$/, ''), start: match.index, kind, readings })
      blanked += rest.slice(blanked.length, match.index) + ' '.repeat(match[0].length)
    }
    rest = blanked + rest.slice(blanked.length)
  }
  return { moments, rest }
}

const INSTANT =
  /(?<![\w.])(?:(1\d{9})(?:\d{3})?(?!\w)|\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]{2,12})?(?:Z|[+-]\d\d:?\d\d| UTC))/g
const ZONE_HOURS = { from: -12, to: 14 }
const MS_PER_HOUR = 3_600_000

/** The dates and times that a text's Unix times and zoned timestamps are, somewhere on earth. */
export function zonedMomentsIn(text: string): Moment[] {
  return matchesOf(INSTANT, text).flatMap(({ 0: written, 1: seconds, index: start }) => {
    const ms = seconds ? Number(seconds) * 1000 : Date.parse(written)
    if (Number.isNaN(ms)) return []
    const [dates, times] = [new Set<string>(), new Set<string>()]
    for (let hours = ZONE_HOURS.from; hours <= ZONE_HOURS.to; hours += 0.5) {
      const local = new Date(ms + hours * MS_PER_HOUR)
      dates.add(`${local.getUTCFullYear()}-${local.getUTCMonth() + 1}-${local.getUTCDate()}`)
      times.add(`${local.getUTCHours()}:${local.getUTCMinutes()}`)
    }
    return [
      { text: written, start, kind: 'date', readings: [...dates] },
      { text: written, start, kind: 'time', readings: [...times] },
    ]
  })
}

/** All that a source's moment vouches for: 2 June 2023 also gives June 2023, 2 June and 2023. */
export function readingsImpliedBy(moment: Moment): string[] {
  return moment.readings.flatMap((reading) => {
    if (moment.kind === 'time') {
      const [hour = 0, minute] = reading.split(':').map(Number)
      const namesHalfOfDay = /m$/i.test(moment.text)
      return namesHalfOfDay
        ? [reading, `${hour % 12 || 12}:${minute}`]
        : [reading, `${hour < 12 ? hour + 12 : hour}:${minute}`]
    }
    const [year, month, day] = reading.split('-')
    return [reading, `${year}-${month}-`, `-${month}-${day}`, `${year}--`]
  })
}
