import { matchesOf, replaceIfFound } from '../../support/text.ts'
import { LINK } from '../links.ts'
import { WordIndex } from '../word-scan.ts'
import { extractMoments, type Moment } from './dates.ts'
import { hanNumbersIn, NUMBER_WORDS, withAsciiDigits } from './numerals.ts'
import { MONEY, PERCENT, scaleNamed, type Unit, unitAtStartOf, unitNamed } from './units.ts'

export interface Figure {
  /** With its currency, scale and unit. */
  readonly text: string
  readonly start: number
  /** As written, without sign or scale: 3.8 for "-$3.8M". */
  readonly amount: number
  /** The amount where a point groups thousands and a comma marks decimals, if that differs: 3800 for "3.800". */
  readonly otherReading?: { readonly amount: number; readonly step: number }
  /** The place of its last digit: 0.1 for "3.8", 1 for "3,800". */
  readonly step: number
  readonly scale?: number
  readonly unit?: Unit
  readonly isNegative: boolean
  /** `label`: it names rather than counts (Q4, #12, v1.2.3, page 7). `word`: spelled out. */
  readonly role: 'quantity' | 'year' | 'label' | 'word'
}

const NUMBER = /\d{1,3}(?:['’]\d{3}){1,5}(?:[.,]\d{1,9})?|(?<![\w.])\.\d{1,20}|\d{1,40}(?:[.,]\d{1,20}){0,8}/g
const GROUPED_BY_SPACES = /(?<![\d.,])\d{1,3}(?: \d{3}){1,4}(?:[.,]\d{1,9})?(?!\d)/g
const CURRENCY_BEFORE = /(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|Rs\.?))[ (-]{0,3}$/
const WORDS_AFTER = /^\)?[ -]?(°? ?\p{L}+|[%$€£¥¢])(?:\.?\)? ?(\p{L}+|[%$€£¥]))?/u
const RANGE_START = /^[\d.,]* ?(?:[-–—~至到]|to|and|or|a|y|bis|und) ?[$€£]?$/
/** It looks back from the end, so that it is not tried at every place. */
const LABEL_BEFORE =
  /$(?<=[\p{LC}_#§[第]|\p{LC}-|\b(?:passages?|documents?|docs?|sources?|steps?|options?|items?|pages?|sections?|chapters?|tables?|figures?|notes?|lines?|no|number|id|version|room|suite|ending in)[.:]? (?:\d{1,2}(?:,|, and| and| &) ){0,3})/iu
const PHONE_OR_CODE = /\d[-/]\d{1,6}[-/]\d|\(\d{3}\) ?\d{3}|\b\d{3}-\d{4}\b/
const HAS_ONE_READING = /^\d+(?:\.\d\d?)?$/
const USUAL_YEARS = { from: 1900, to: 2040 }
const BEFORE_A_YEAR = /\b(?:in|since|until|year) $/i
/** An unbroken run of this many digits is an id, or a postcode. */
const ID_DIGITS = 9
const CONTEXT = 32
/** A record's key may end in its unit: `free storage gb: 1740`. */
const KEY_END = / ([a-z]{2,12}): $/

const NUMBER_WORD = new RegExp(
  String.raw`\b(${[...NUMBER_WORDS.keys()].join('|')})(?:(?<=ty)[- ](one|two|three|four|five|six|seven|eight|nine))?\b`,
  'iy',
)
const NUMBER_WORD_STARTS = WordIndex.of([...NUMBER_WORDS.keys()].map((word) => word.replace(/[^a-z].*/, '')))

/** The figures, dates and times in a sentence or table row. */
export function readFigures(text: string): { figures: Figure[]; moments: Moment[] } {
  const { moments, rest } = extractMoments(
    withAsciiDigits(replaceIfFound(text, LINK, (link) => ' '.repeat(link.length))),
  )
  const han = hanFigures(rest)
  const written = matchesOf(NUMBER, rest)
    .filter(({ index }) => !han.some(({ start, text }) => index >= start && index < start + text.length))
    .map((match) => figureAt(rest, match.index, match[0]))
  return { figures: withSharedUnits(rest, withSpacedGroups(rest, written)).concat(han, spelledFigures(rest)), moments }
}

function hanFigures(text: string): Figure[] {
  return hanNumbersIn(text).map(({ start, end, value, step }) => {
    const isMoney = CURRENCY_BEFORE.test(text.slice(Math.max(0, start - CONTEXT), start))
    const { length, unit } = suffixOf(text.slice(end, end + CONTEXT), isMoney)
    return {
      text: text.slice(start, end + length),
      start,
      amount: value,
      step,
      otherReading: undefined,
      scale: undefined,
      unit,
      isNegative: false,
      role: /\d/.test(text.charAt(start)) ? 'quantity' : 'word',
    }
  })
}

export function sizeOf(figure: Figure): number {
  return figure.amount * (figure.scale ?? 1)
}

function figureAt(text: string, start: number, digits: string): Figure {
  const end = start + digits.length
  const before = text.slice(Math.max(0, start - CONTEXT), start)
  const currency = CURRENCY_BEFORE.exec(before)?.[0] ?? ''
  const { length, scale, unit } = suffixOf(text.slice(end, end + CONTEXT), currency !== '')
  const { amount, step, otherReading } = amountsOf(digits)
  const isMeasured = scale !== undefined || unit !== undefined
  const isHanYear = /^ ?[年년]/.test(text.slice(end, end + 2))
  const isJoined = /[\p{LC}第]$/u.test(before.slice(-2)) && currency === ''
  const isLabel =
    LABEL_BEFORE.test(before) ||
    /^[\p{LC}_@]/u.test(text.slice(end, end + 1)) ||
    (/^\d+$/.test(digits) && (digits.length >= ID_DIGITS || /^0\d/.test(digits))) ||
    PHONE_OR_CODE.test(text.slice(Math.max(0, start - 10), end + 10))
  let role: Figure['role'] = 'quantity'
  if (isYear(digits, before) && (!isMeasured || isHanYear)) role = 'year'
  else if (isJoined || Number.isNaN(amount) || (isLabel && !isMeasured)) role = 'label'
  const opening = currency.includes('(') && !text.slice(end, end + length).includes(')') ? '' : currency
  return {
    text:
      opening === '' && length === 0
        ? digits
        : `${opening}${digits}${text.slice(end, end + length)}`.replace(/[()]/g, ''),
    start,
    amount,
    step,
    otherReading,
    scale,
    unit: unit ?? (before.endsWith(': ') ? unitOfKey(before) : undefined),
    isNegative: /[-(]/.test(before) && /(?:^|[^\p{L}\d%])[-(] ?[$€£]?$/u.test(before),
    role,
  }
}

function unitOfKey(before: string): Unit | undefined {
  const unit = unitNamed(KEY_END.exec(before)?.[1] ?? '')
  // `change pct` may hold a fraction, and `price per day` and `temp min` are no durations.
  if (unit?.dimension === PERCENT.dimension) return undefined
  return unit?.dimension === 'duration' && !before.endsWith('s: ') ? undefined : unit
}

function amountsOf(digits: string): Pick<Figure, 'amount' | 'otherReading' | 'step'> {
  if (HAS_ONE_READING.test(digits)) {
    const point = digits.indexOf('.')
    return { amount: Number(digits), step: point < 0 ? 1 : 10 ** (point + 1 - digits.length), otherReading: undefined }
  }
  const plain = digits.replace(/[^\d.,]/g, '')
  const english = /^(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$/.test(plain)
    ? plain.replaceAll(',', '')
    : undefined
  const isContinental = /^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$/.test(plain)
  const continental = isContinental ? plain.replaceAll('.', '').replace(',', '.') : undefined
  const read = (number?: string) => ({ amount: Number(number), step: 10 ** -(number?.split('.')[1]?.length ?? 0) })
  const isAmbiguous = english !== undefined && continental !== undefined && english !== continental
  const { amount, step } = read(english ?? continental)
  return { amount, step, otherReading: isAmbiguous ? read(continental) : undefined }
}

function isYear(digits: string, before: string): boolean {
  if (!/^[12]\d{3}$/.test(digits)) return false
  return (Number(digits) >= USUAL_YEARS.from && Number(digits) <= USUAL_YEARS.to) || BEFORE_A_YEAR.test(before)
}

function suffixOf(after: string, isMoney: boolean): Pick<Figure, 'scale' | 'unit'> & { length: number } {
  const unspaced = unitAtStartOf(after)
  if (unspaced) return { scale: undefined, ...unspaced }
  const match = WORDS_AFTER.exec(after)
  const both = match?.[0] ?? ''
  const first = match?.[1] ?? ''
  const second = match?.[2] ?? ''
  const firstLength = both.indexOf(first) + first.length
  const money = isMoney ? MONEY : undefined
  if (/^mil millones$/i.test(`${first} ${second}`)) return { scale: 1e9, unit: money, length: both.length }
  const scale = scaleNamed(first, isMoney)
  if (scale !== undefined) {
    const unit = money ? undefined : unitNamed(second)
    return { scale, unit: money ?? unit, length: unit ? both.length : firstLength }
  }
  if (money) return { scale, unit: money, length: 0 }
  if (/^p/i.test(first) && /^(?:per cent|por ciento|pour cent)$/i.test(`${first} ${second}`))
    return { scale, unit: PERCENT, length: both.length }
  const degrees = /^degrees?$/i.test(first) ? unitNamed(`°${second.charAt(0)}`) : undefined
  if (degrees && /^(?:[cf]|celsius|fahrenheit)$/i.test(second)) return { scale, unit: degrees, length: both.length }
  const unit = unitNamed(first.replace(' ', ''))
  return { scale, unit, length: unit ? firstLength : 0 }
}

/** "3 800 000" is one figure or three. It is read as one, and its parts stay as labels that a claim can match. */
function withSpacedGroups(text: string, figures: readonly Figure[]): readonly Figure[] {
  const groups = figures.length > 0 ? matchesOf(GROUPED_BY_SPACES, text) : []
  if (groups.length === 0) return figures
  const isInGroup = ({ start }: Figure): boolean =>
    groups.some((group) => start >= group.index && start < group.index + group[0].length)
  return [
    ...figures.map((figure): Figure => (isInGroup(figure) ? { ...figure, role: 'label' } : figure)),
    ...groups.map((group) => figureAt(text, group.index, group[0])),
  ]
}

/** In "5 to 7 million", both ends are millions. */
function withSharedUnits(text: string, figures: readonly Figure[]): Figure[] {
  return figures.map((figure, index) => {
    const next = figures[index + 1]
    if (!next || figure.role !== 'quantity' || figure.scale !== undefined) return figure
    const isRange = figure.amount < next.amount && RANGE_START.test(text.slice(figure.start, next.start))
    return isRange ? { ...figure, scale: next.scale, unit: figure.unit ?? next.unit } : figure
  })
}

function spelledFigures(text: string): Figure[] {
  const figures: Figure[] = []
  let end = 0
  for (const index of NUMBER_WORD_STARTS.startsIn(text)) {
    NUMBER_WORD.lastIndex = index
    const [words, first = '', second = ''] = (index >= end && NUMBER_WORD.exec(text)) || []
    if (words === undefined) continue
    end = index + words.length
    const { length, scale, unit } = suffixOf(text.slice(end, end + CONTEXT), false)
    if (length === 0 && /^an?$/i.test(first)) continue
    const amount = (NUMBER_WORDS.get(first.toLowerCase()) ?? 0) + (NUMBER_WORDS.get(second.toLowerCase()) ?? 0)
    const spelled = text.slice(index, end + length)
    figures.push({
      text: spelled,
      start: index,
      amount,
      step: 1,
      otherReading: undefined,
      scale,
      unit,
      isNegative: false,
      role: 'word',
    })
  }
  return figures
}
