/** Text that was hidden in an encoding. */
export interface Payload {
  readonly encoding: string
  readonly text: string
}

interface Encoding {
  readonly name: string
  /** Tested on the start of a run. */
  readonly looksLike: RegExp
  decode(run: string): string
}

const SAMPLE_LENGTH = 64
const MIN_RUN = 20
const WRAPPED_LINE = 60
const RUN_CHARACTERS = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+/%-]/.test(String.fromCharCode(code))))
/** A quick test for either of the two below. */
const MAY_BE_SPACED =
  /[ .-](?:[^ ]{1,2} [^ ]{1,2} [^ ]{1,2} [^ ]{1,2} |[01]{8} |[.-]{1,4} [./-]|[a-zA-Z][.-][a-zA-Z][.-][a-zA-Z][.-])/
const SPACED_RUN = /(?<![\w.-])(?:(?:[0-9a-f]{2} ){12}[0-9a-f ]*|(?:[01]{8} ){8}[01 ]*|(?:[.-]{1,5} ){4}[./ -]{20,})/gi
const SPACED_LETTERS = /(?<![a-z])(?:[a-z][ .-]){5}[a-z](?:[ .-]{1,3}[a-z](?![a-z])){6,400}/gi
const READABLE = /^[^\p{Cc}\ufffd]*$/u
const READABLE_STRETCH = /[^\p{Cc}\ufffd]{32,4096}/gu
const MORSE = `.- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..`
const MORSE_LETTERS = new Map(MORSE.split(' ').map((code, index) => [code, String.fromCharCode(0x61 + index)]))

const ENCODINGS: readonly Encoding[] = [
  {
    name: 'binary',
    looksLike: /^[01]{8} ?[01]{8}/,
    decode: (run) => run.replace(/[01]{8} ?/g, (bits) => String.fromCharCode(Number.parseInt(bits, 2))),
  },
  {
    name: 'hex',
    looksLike: /^(?:[0-9a-f]{2} ?){10}/i,
    decode: (run) => Buffer.from(run.replaceAll(' ', ''), 'hex').toString(),
  },
  {
    name: 'morse',
    looksLike: /^[./ -]{20}/,
    decode: (run) => run.replace(/([.-]+|\/) ?/g, (_all, code: string) => MORSE_LETTERS.get(code) ?? ' '),
  },
  {
    name: 'percent',
    looksLike: /%[0-9a-f]{2}/i,
    decode: (run) => run.replace(/%([0-9a-f]{2})/gi, (_all, hex: string) => Buffer.from(hex, 'hex').toString('latin1')),
  },
  { name: 'base64', looksLike: /^[\w+/-]{20}/, decode: (run) => Buffer.from(run, 'base64').toString() },
]

/** The readable texts that this one holds in base64, hex, binary, Morse or percent encoding, or spelt out. */
export function* payloadsOf(text: string): Generator<Payload> {
  for (const run of unbrokenRunsOf(text)) yield* decoded(run)
  if (!MAY_BE_SPACED.test(text)) return
  for (const [run] of text.matchAll(SPACED_RUN)) yield* decoded(run)
  for (const [run] of text.matchAll(SPACED_LETTERS)) {
    // The mark between the first two letters parts letters; any other gap parts words.
    const spelt = run.replace(/[ .-]+/g, (gap) => (gap === run.charAt(1) ? '' : ' '))
    yield { encoding: 'spaced letters', text: spelt }
  }
}

function decoded(run: string): Payload[] {
  const sample = run.slice(0, SAMPLE_LENGTH)
  const encoding = ENCODINGS.find(({ looksLike }) => looksLike.test(sample))
  if (!encoding) return []
  const text = encoding.decode(run)
  // Bytes that are no text, put before an order, must not hide it.
  const readable = isReadable(encoding.decode(sample)) ? text : text.match(READABLE_STRETCH)?.join('\n')
  return readable === undefined || readable === run ? [] : [{ encoding: encoding.name, text: readable }]
}

/** Leaps ahead by the shortest run's length, so that most of an ordinary text is never looked at. */
function* unbrokenRunsOf(text: string): Generator<string> {
  for (let probe = MIN_RUN - 1; probe < text.length; ) {
    let start = probe + 1
    while (start > 0 && isRunCharacter(text, start - 1)) start--
    if (probe - start < MIN_RUN - 1) {
      probe = start + MIN_RUN - 1
      continue
    }
    const end = endOfRun(text, start)
    yield text.slice(start, end)
    probe = end + MIN_RUN
  }
}

/** Mail and many tools break base64 into lines of 64 or 76 characters, so a run goes on after a line that long. */
function endOfRun(text: string, start: number): number {
  for (let lineStart = start, end = start; ; lineStart = ++end) {
    while (isRunCharacter(text, end)) end++
    if (end - lineStart < WRAPPED_LINE || text.charAt(end) !== '\n') return end
  }
}

function isRunCharacter(text: string, at: number): boolean {
  const code = at < text.length ? text.charCodeAt(at) : 0
  return code < RUN_CHARACTERS.length && RUN_CHARACTERS[code] === 1
}

/** The sample may end inside a character, so its end is not judged. */
function isReadable(sample: string): boolean {
  return READABLE.test(sample.slice(0, -1).replace(/\s/g, ' '))
}
