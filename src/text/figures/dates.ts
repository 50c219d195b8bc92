import { matchesOf, replaceIfFound } from '../../support/text.ts'
import { WordIndex } from '../word-scan.ts'

/** A date or a time of day, as written. */
export interface Moment {
  readonly text: string
  readonly start: number
  readonly kind: 'date' | 'time'
  /** Each way to read it: `2023-6-2`, `2023-6-`, `-6-2` or `17:30`. 6/2/2023 has two, and so has 5:30. */
  readonly readings: readonly string[]
}

const MONTH_NAMES = 'january february march april may june july august september october november december'.split(' ')
const MONTHS = MONTH_NAMES.map((name) => name.slice(0, 3))
const MONTH = String.raw`(Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?`
const DAY = String.raw`([0-3]?\d)(?:st|nd|rd|th)?(?![\d%]|[.,:]\d)`
const YEAR = String.raw`([12]\d{3})(?!\d)`
const DAY_RANGE = `(?: ?(?:[-–]|to|and) ?${DAY})?`
const CENTURY = 2000

type Parts = readonly (string | undefined)[]

const MONTH_WORDS = WordIndex.of([...MONTH_NAMES, ...MONTHS, 'sept'])
const OTHER_SPACE = /[^\S ]/g
/** Every form has one of these or a month's name, and most sentences with a figure have neither. */
const HAS_DATE_OR_TIME_MARK = /\d(?: ?[-/.年] ?\d{1,2} ?[-/.月] ?\d|:\d| ?[ap]\.?m\b)/i

const FORMS: readonly { kind: Moment['kind']; pattern: RegExp; read(parts: Parts): string[] }[] = [
  {
    kind: 'date',
    pattern: /(?<!\d)([12]\d{3}) ?[-/.年] ?([01]?\d) ?[-/.月] ?([0-3]?\d)(?!\d)/g,
    read: ([year, month, day]) => dateReadings(year, month, day),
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
    pattern: new RegExp(String.raw`(?<![\w.,:])${DAY}${DAY_RANGE}(?: of |[ -])${MONTH}(?:,?[ -]${YEAR})?`, 'gi'),
    read: ([day, lastDay, month, year]) => [day, lastDay ?? day].flatMap((each) => dateReadings(year, month, each)),
  },
  {
    kind: 'date',
    pattern: new RegExp(String.raw`\b${MONTH} {1,12}(?:the )?${DAY}${DAY_RANGE}(?: ?,? ?${YEAR})?`, 'gi'),
    read: ([month, day, lastDay, year]) => [day, lastDay ?? day].flatMap((each) => dateReadings(year, month, each)),
  },
  {
    kind: 'date',
    pattern: new RegExp(String.raw`\b${MONTH},? (?:of )?${YEAR}`, 'gi'),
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
]

function dateReadings(year: string | undefined, month: string | undefined, day: string | undefined): string[] {
  const monthNumber = Number(month) || MONTHS.indexOf(month?.slice(0, 3).toLowerCase() ?? '') + 1
  if (monthNumber < 1 || monthNumber > 12 || Number(day) < 1 || Number(day) > 31) return []
  const fullYear = year?.length === 2 ? CENTURY + Number(year) : year
  return [`${fullYear ?? ''}-${monthNumber}-${day === undefined ? '' : Number(day)}`]
}

/** Finds dates and times, and gives the text with them blanked out, so that their digits are not read as figures. */
export function extractMoments(text: string): { moments: Moment[]; rest: string } {
  const moments: Moment[] = []
  let rest = replaceIfFound(text, OTHER_SPACE, ' ')
  const mayHaveMoments = /\d/.test(rest) && (HAS_DATE_OR_TIME_MARK.test(rest) || MONTH_WORDS.startsIn(rest).length > 0)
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
