import { isAscii, matchesOf } from '../../support/text.ts'

const OTHER_DIGIT = /[^\P{Nd}0-9\u{10000}-\u{10ffff}]|[％٪٫٬．￥−]/gu
const MARKS: Readonly<Record<string, string>> = {
  '％': '%',
  '٪': '%',
  '٫': '.',
  '٬': ',',
  '．': '.',
  '￥': '¥',
  '−': '-',
}

/** The same text, of the same length, with every script's digits and number marks as those of ASCII. */
export function withAsciiDigits(text: string): string {
  return isAscii(text) ? text : text.replace(OTHER_DIGIT, (digit) => MARKS[digit] ?? String(valueOfDigit(digit)))
}

/** Unicode keeps each script's digits in a row, from zero. */
function valueOfDigit(digit: string): number {
  let value = 0
  while (/\p{Nd}/u.test(String.fromCharCode(digit.charCodeAt(0) - value - 1))) value++
  return value % 10
}

const HAN_DIGITS = '零一二三四五六七八九'
const HAN_POWERS: Readonly<Record<string, number>> = {
  十: 10,
  百: 100,
  千: 1e3,
  천: 1e3,
  万: 1e4,
  萬: 1e4,
  만: 1e4,
  億: 1e8,
  亿: 1e8,
  억: 1e8,
}
const MYRIAD = 1e4
const IN_DIGITS = String.raw`\d{1,4}(?:,\d{3}){0,2}(?:\.\d{1,6})?`
const WITH_POWERS = new RegExp(
  String.raw`(?<![\d.,])(?:${IN_DIGITS} ?(?:[百千천]?[万萬만億亿억]{1,2}|千(?![米克瓦]))){1,3}(?:\d{1,4}(?![\d.]))?|[一二两三四五六七八九十][零一二两三四五六七八九十百千万萬億亿]{0,15}`,
  'g',
)

export interface HanNumber {
  readonly start: number
  readonly end: number
  readonly value: number
  /** The place of its last digit. */
  readonly step: number
}

/** Numbers as Chinese, Japanese and Korean write them: `425万`, `1億2000万`, `三十五`. */
export function hanNumbersIn(text: string): HanNumber[] {
  if (isAscii(text)) return []
  return matchesOf(WITH_POWERS, text).map(({ 0: written, index: start }) => {
    let [value, group, digits, step] = [0, 0, 0, 1]
    for (const part of written
      .replace(/[, ]/g, '')
      .replaceAll('两', '二')
      .match(/[\d.]+|./g) ?? []) {
      const power = HAN_POWERS[part]
      if (power === undefined) {
        digits = HAN_DIGITS.includes(part) ? HAN_DIGITS.indexOf(part) : Number(part)
        step = 10 ** -(part.split('.')[1]?.length ?? 0)
        continue
      }
      if (power < MYRIAD) group += (digits || 1) * power
      else
        [value, group] = [
          value < power || group + digits === 0 ? (value + group + digits) * power : value + (group + digits) * power,
          0,
        ]
      digits = 0
      step *= power
    }
    return { start, end: start + written.length, value: value + group + digits, step }
  })
}

const counted = (words: string, first: number, by = 1): [string, number][] =>
  words.split(' ').map((word, index) => [word, first + by * index])

/** English, Spanish and German. */
export const NUMBER_WORDS: ReadonlyMap<string, number> = new Map([
  ...counted('zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen', 0),
  ...counted('sixteen seventeen eighteen nineteen', 16),
  ...counted('twenty thirty forty fifty sixty seventy eighty ninety', 20, 10),
  ...counted('dos tres cuatro cinco seis siete ocho nueve diez', 2),
  ...counted('doce trece catorce quince', 12),
  ...counted('veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa cien', 20, 10),
  ...counted('zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn', 2),
  ...counted('zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig hundert', 20, 10),
  ['half', 0.5],
  ['dozen', 12],
  ['a', 1],
  ['an', 1],
])
