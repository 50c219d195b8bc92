export interface Unit {
  /** Only figures of one dimension can be compared. */
  readonly dimension: string
  /** One of this unit in the dimension's base unit. */
  readonly size: number
  readonly offset?: number
}

export const PERCENT: Unit = { dimension: 'percent', size: 1 }
/** Currencies are not told apart: no source gives the rate at which an answer converted one. */
export const MONEY: Unit = { dimension: 'money', size: 1 }

const SIZES: Record<string, Record<string, number>> = {
  percent: { '% percent percentage pct pp prozent процентов': 1, 'bp bps basis': 0.01 },
  money: {
    '$ € £ ¥ ₹ usd eur gbp chf jpy dollar dollars euro euros yen cny rmb yuan dólares pesos franken 元 块 円 원 美元 欧元 日元 ドル рублей': 1,
    '¢ cent cents pence': 0.01,
  },
  length: {
    'mm millimeter millimeters millimetre millimetres': 0.001,
    'cm centimeter centimeters centimetre centimetres': 0.01,
    'm meter meters metre metres metros metern 米': 1,
    'km kilometer kilometers kilometre kilometres kph kilómetros kilometern 公里 千米 км': 1000,
    'inch inches': 0.0254,
    'ft foot feet': 0.3048,
    'yd yard yards': 0.9144,
    'mi mile miles mph': 1609.344,
  },
  mass: {
    'mg milligram milligrams': 0.001,
    'g gram grams gramos gramm 克': 1,
    'kg kilo kilos kilogram kilograms kilogramos kilogramm 公斤 千克 кг': 1000,
    'ton tons tonne tonnes toneladas tonnen 吨': 1e6,
    'oz ounce ounces': 28.3495,
    'lb lbs pound pounds': 453.592,
  },
  volume: {
    'ml milliliters millilitres': 0.001,
    'l liter liters litre litres litros 升': 1,
    'gal gallon gallons': 3.78541,
  },
  duration: {
    'ms millisecond milliseconds': 0.001,
    'sec secs second seconds segundos sekunden secondes 秒': 1,
    'min mins minute minutes minutos minuten 分钟 分鐘 минут': 60,
    'h hr hrs hour hours hora horas stunde stunden heures 小时 个小时 小時 時間 часов': 3600,
    'day days día días dias tag tage tagen jours 天 日 个工作日 일 дней дня': 86_400,
    'week weeks semana semanas woche wochen semaines 周 星期 週間': 604_800,
    'month months mes meses monat monate monaten mois 个月 個月 か月 ヶ月': 2_629_800,
    'yr yrs year years año años anos jahr jahre jahren ans 年 лет года': 31_557_600,
    'decade decades': 315_576_000,
  },
  data: {
    'byte bytes': 1,
    kb: 1e3,
    mb: 1e6,
    gb: 1e9,
    tb: 1e12,
    kib: 2 ** 10,
    mib: 2 ** 20,
    gib: 2 ** 30,
    tib: 2 ** 40,
  },
}

const SCALES = byName({
  hundred: 1e2,
  'k thousand thousands tausend mille mil тыс': 1e3,
  'lakh lakhs': 1e5,
  'mn mln mio million millions millionen millones millón milioni milhões miljoen млн': 1e6,
  'crore crores': 1e7,
  'bn bln mrd billion billions milliarde milliarden milliard milliards miliardi bilhões miljard млрд': 1e9,
  'tn trillion trillions': 1e12,
})

const UNITS = new Map<string, Unit>([
  ...Object.entries(SIZES).flatMap(([dimension, sizes]) =>
    [...byName(sizes)].map(([name, size]): [string, Unit] => [name, { dimension, size }]),
  ),
  ...byName<Unit>({
    '°c ℃ celsius 摄氏度': { dimension: 'temperature', size: 1 },
    '°f fahrenheit': { dimension: 'temperature', size: 5 / 9, offset: -160 / 9 },
  }),
])

function byName<Value>(groups: Record<string, Value>): Map<string, Value> {
  const entries = Object.entries(groups)
  return new Map(entries.flatMap(([names, value]) => names.split(' ').map((name): [string, Value] => [name, value])))
}

export function unitNamed(name: string): Unit | undefined {
  return UNITS.get(name.toLowerCase())
}

const UNSPACED_WORD = /^ ?([℃\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]{1,4})/u

/** In a script without spaces, the longest unit with which the text starts. */
export function unitAtStartOf(text: string): { unit: Unit; length: number } | undefined {
  const [whole = '', word = ''] = UNSPACED_WORD.exec(text) ?? []
  for (let length = word.length; length > 0; length--) {
    const unit = UNITS.get(word.slice(0, length))
    if (unit) return { unit, length: whole.length - word.length + length }
  }
  return undefined
}

/** A lone "m" is metres, unless it is a capital or follows money. */
export function scaleNamed(name: string, isMoney: boolean): number | undefined {
  const letter = isMoney ? name.toUpperCase() : name
  if (letter === 'M' || letter === 'MM') return 1e6
  if (letter === 'B') return 1e9
  return SCALES.get(name.toLowerCase())
}

export function convert(value: number, from: Unit, to: Unit): number {
  return (value * from.size + (from.offset ?? 0) - (to.offset ?? 0)) / to.size
}

/** Each size of unit in which a quantity like this one might be given. */
export function unitsLike(unit: Unit): Unit[] {
  const alike = [...UNITS.values()].filter(({ dimension }) => dimension === unit.dimension)
  return [...new Map(alike.map((other) => [other.size, other])).values()]
}
