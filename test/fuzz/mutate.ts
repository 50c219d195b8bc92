import type { Attributes, AttributeValue } from '../../src/otlp/types.ts'
import type { Random } from './random.ts'

const TEXTS = [
  '',
  ' ',
  '__proto__',
  'constructor',
  '\ud800',
  '\0',
  '-1',
  '1e999',
  '9'.repeat(30),
  '[{"role":',
  '[null]',
  '{}',
  'data:image/png;base64,',
  '<|endoftext|>',
  '['.repeat(3000),
  '\\'.repeat(301),
]
const JSON_VALUES: unknown[] = [null, true, 0, -1, 0.5, 2 ** 32, 2 ** 64, 1e308, [], {}, [[]], [null], [{}], ...TEXTS]
const INDEXES = ['0', '7', '-1', '4294967295', '99999999999999999999', '__proto__']
const BYTES = [0, 1, 0x0a, 0x12, 0x22, 0x2c, 0x5b, 0x5c, 0x7b, 0x7d, 0x7f, 0x80, 0xff]
const MOST_EDITS = 4
const LONGEST_STRETCH = 40
const DEEPEST = 120

function times(random: Random, edit: () => void): void {
  for (let left = 1 + random.below(MOST_EDITS); left > 0; left--) edit()
}

export function randomBytes(random: Random): Buffer {
  const byte = () => (random.oneIn(2) ? random.pick(BYTES) : random.below(256))
  return Buffer.from(Array.from({ length: random.below(LONGEST_STRETCH) }, byte))
}

/** Overwrites, cuts, inserts and repeats. */
export function mutateBytes(original: Buffer, random: Random): Buffer {
  let bytes = Buffer.from(original)
  const splice = (at: number, removed: number, added: Buffer) =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)])
  const edits = [
    (at: number) => splice(at, 1, Buffer.of(random.pick(BYTES))),
    (at: number) => splice(at, 1, Buffer.of((bytes[at] ?? 0) ^ (1 << random.below(8)))),
    (at: number) => splice(at, 1, Buffer.of(random.below(256))),
  ]
  const resizingEdits = [
    (at: number) => splice(at, random.below(LONGEST_STRETCH), randomBytes(random)),
    (at: number) => splice(at, 0, bytes.subarray(random.below(bytes.length))),
    (at: number) => bytes.subarray(0, at),
  ]
  // A change of length breaks protobuf's outermost frame, and so reaches little code.
  const chosen = random.oneIn(4) ? resizingEdits : edits
  times(random, () => {
    bytes = random.pick(chosen)(random.below(bytes.length))
  })
  return bytes
}

/** Replaces, removes or moves members anywhere in a JSON text. Text that is no JSON is cut short. */
export function mutateJson(text: string, random: Random): string {
  const places: [Record<string, unknown>, string][] = []
  const root: Record<string, unknown> = {}
  const visit = (owner: Record<string, unknown>): void => {
    for (const [key, value] of Object.entries(owner)) {
      places.push([owner, key])
      if (typeof value === 'object' && value !== null) visit(value as Record<string, unknown>)
    }
  }
  try {
    root.json = JSON.parse(text)
  } catch {
    return text.slice(0, random.below(text.length))
  }
  visit(root)
  times(random, () => {
    const [owner, key] = random.pick(places)
    const [otherOwner, otherKey] = random.pick(places)
    const replacement = random.oneIn(3) ? otherOwner[otherKey] : random.pick(JSON_VALUES)
    owner[key] = random.oneIn(5) ? undefined : structuredClone(replacement)
  })
  return JSON.stringify(root.json) ?? ''
}

function oddValue(random: Random): AttributeValue {
  if (random.oneIn(2)) return random.pick(TEXTS)
  let value = random.pick<AttributeValue>([
    null,
    true,
    -1n,
    2n ** 63n - 1n,
    NaN,
    Infinity,
    0.5,
    new Uint8Array(3),
    [],
    new Map(),
  ])
  for (let depth = random.oneIn(20) ? random.below(DEEPEST) : random.below(2); depth > 0; depth--) {
    value = random.oneIn(2) ? [value] : new Map([[random.pick(TEXTS), value]])
  }
  return value
}

export function mutateValue(value: AttributeValue, random: Random): AttributeValue {
  if (random.oneIn(3)) return oddValue(random)
  if (value instanceof Map) return mutateAttributes(value, new Map(), random)
  if (Array.isArray(value)) return value.map((item) => mutateValue(item, random))
  if (typeof value !== 'string') return oddValue(random)
  return random.oneIn(4) ? value.slice(0, random.below(value.length)) : mutateJson(value, random)
}

/** `donor` is another record's, so that dialects mix. */
export function mutateAttributes(original: Attributes, donor: Attributes, random: Random): Attributes {
  const attributes = new Map(random.oneIn(5) ? [...donor, ...original] : original)
  times(random, () => {
    const key = random.pick([...attributes.keys()]) ?? ''
    const value = attributes.get(key) ?? null
    if (random.oneIn(6)) attributes.delete(key)
    else if (random.oneIn(5)) attributes.set(key.replace(/\d+/, random.pick(INDEXES)), value)
    else attributes.set(key, mutateValue(value, random))
  })
  return attributes
}
