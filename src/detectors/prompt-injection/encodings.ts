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
const BASE64_LINE = /[\w+/=-]{60}\n[\w+/=-]/y
const UNBROKEN_RUN = /(?<![\w+/%-])[\w+/%-]{20}[\w+/%-]*/g
const REST_OF_RUN = /[\w+/%-]*/y
const SPACED_RUN = /(?<![\w.-])(?:(?:[0-9a-f]{2} ){12}[0-9a-f ]*|(?:[01]{8} ){8}[01 ]*|(?:[.-]{1,5} ){4}[./ -]{20,})/gi
const SPACED_LETTERS = /(?<![a-z])(?:[a-z][ .-]){5}[a-z](?:[ .-]{1,3}[a-z](?![a-z])){6,400}/gi
const READABLE = /^[^\p{Cc}\ufffd]*$/u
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
  for (const run of runsOf(text)) {
    const sample = run.slice(0, SAMPLE_LENGTH)
    const encoding = ENCODINGS.find(({ looksLike }) => looksLike.test(sample))
    if (encoding && isReadable(encoding.decode(sample))) yield { encoding: encoding.name, text: encoding.decode(run) }
  }
  for (const [run] of text.matchAll(SPACED_LETTERS)) {
    // The mark between the first two letters parts letters; any other gap parts words.
    const spelt = run.replace(/[ .-]+/g, (gap) => (gap === run.charAt(1) ? '' : ' '))
    yield { encoding: 'spaced letters', text: spelt }
  }
}

function* runsOf(text: string): Generator<string> {
  const unbroken = new RegExp(UNBROKEN_RUN)
  for (let match = unbroken.exec(text); match; match = unbroken.exec(text)) {
    unbroken.lastIndex = endOfWrappedRun(text, match.index, unbroken.lastIndex)
    yield text.slice(match.index, unbroken.lastIndex)
  }
  for (const [run] of text.matchAll(SPACED_RUN)) yield run
}

/** Mail and many tools break base64 into lines of 64 or 76 characters. */
function endOfWrappedRun(text: string, start: number, firstLineEnd: number): number {
  let end = firstLineEnd
  while (text.charAt(end) === '\n' && end - start >= 60) {
    BASE64_LINE.lastIndex = end - 60
    if (!BASE64_LINE.test(text)) break
    REST_OF_RUN.lastIndex = end + 1
    REST_OF_RUN.test(text)
    end = REST_OF_RUN.lastIndex
  }
  return end
}

/** The sample may end inside a character, so its end is not judged. */
function isReadable(sample: string): boolean {
  return READABLE.test(sample.slice(0, -1).replace(/\s/g, ' '))
}
