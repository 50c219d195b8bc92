import { hasWord, nameWords, wordSet } from '../../text/words.ts'
import type { Fault } from './fault.ts'
import type { Bound } from './options.ts'
import { type Field, matchesField } from './snapshot.ts'

type Range = Pick<Bound, 'min' | 'max'>

const AGE: Range = { min: 0, max: 150 }
const PRICE: Range = { min: 0 }
/** Any other word beside `age` makes it a thing's age, in some other unit: `max_age`, `age_days`. */
const OF_A_PERSON = wordSet(`age in years user customer patient person employee applicant client member passenger
  student driver child guest candidate`)
const THINGS_THAT_AGE = wordSet('cache header headers cookie file session token job queue entry')
const BELOW_ZERO_BY_DESIGN = wordSet('discount refund credit coupon rebate adjustment delta change diff spot')
/** `unit_price` and `price_usd` are prices, and `price_trend` is not. */
const PRICE_ENDINGS = wordSet('price usd eur gbp cents amount')
const NUMERAL = /^-?\d{1,15}(?:\.\d{1,15})?$/
const MAX_LABEL_LENGTH = 80

/** A number, also where it is written as text. */
export function numberOf(value: unknown): number | undefined {
  if (typeof value === 'number') return value
  return typeof value === 'string' && NUMERAL.test(value) ? Number(value) : undefined
}

export function boundsFault(field: Field, bounds: readonly Bound[]): Fault | undefined {
  const value = numberOf(field.value)
  if (value === undefined) return undefined
  const { min, max } = bounds.find((bound) => matchesField(field.path, bound.field)) ?? builtInRange(field) ?? {}
  const isBelow = min !== undefined && value < min
  if (!isBelow && !(max !== undefined && value > max)) return undefined
  return {
    kind: 'bounds',
    path: field.path,
    what: isBelow ? `is ${value}, below its minimum of ${min}` : `is ${value}, above its maximum of ${max}`,
    evidence: { value, min: min ?? null, max: max ?? null },
  }
}

function builtInRange({ name, parent, path, siblings }: Field): Range | undefined {
  const words = nameWords(name)
  if (words.includes('age') && words.every((word) => OF_A_PERSON.has(word))) {
    return hasWord(parent, THINGS_THAT_AGE) ? undefined : AGE
  }
  if (!words.includes('price')) return undefined
  const labels = Object.values(siblings).filter(
    (value) => typeof value === 'string' && value.length <= MAX_LABEL_LENGTH,
  )
  const isCredit = [path, ...labels].some((label) => hasWord(String(label), BELOW_ZERO_BY_DESIGN))
  return isCredit || !PRICE_ENDINGS.has(words.at(-1) ?? '') ? undefined : PRICE
}
