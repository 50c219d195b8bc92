import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, it, onTestFinished } from 'vitest'
import { plainLog, plainSpan } from '../../../test/support/otlp-arbitraries.ts'
import { UserError } from '../../support/errors.ts'
import { encodeLogsJson, encodeTracesJson } from '../json/encode.ts'
import { metricsToProtobuf } from '../metrics.ts'
import { encodeLogs, encodeTraces } from '../protobuf/encode.ts'
import type { Batch } from '../types.ts'
import { readBatches } from './read.ts'
import { readStream } from './read-stream.ts'

const SPANS = [1, 2, 3].map((number) => plainSpan(number))
const LOG = plainLog('hello')
const CLEAN = encodeTracesJson(SPANS)
const LINES = SPANS.map((span) => encodeTracesJson([span]))
const PRETTY = JSON.stringify(JSON.parse(CLEAN), null, 2)
const METRICS = {
  resourceMetrics: [{ scopeMetrics: [{ metrics: [{ name: 'up', gauge: { dataPoints: [{ asInt: 1 }] } }] }] }],
}

const utf16 = (text: string) => Buffer.from(text, 'utf16le')
const mapIds = (change: (hex: string) => string) => CLEAN.replace(/(?<=Id":")\w+/g, change)
const reversed = (_key: string, value: unknown) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value

function prefixed(...requests: Uint8Array[]): Buffer {
  const lengthOf = (request: Uint8Array) => Buffer.from(request.length.toString(16).padStart(8, '0'), 'hex')
  return Buffer.concat(requests.flatMap((request) => [lengthOf(request), request]))
}

async function collect(start: (onProblem: (message: string) => void) => AsyncIterable<Batch>) {
  const all = { spans: [] as Batch['spans'], logs: [] as Batch['logs'], problems: [] as string[] }
  for await (const { spans, logs } of start((message) => all.problems.push(message))) {
    all.spans.push(...spans)
    all.logs.push(...logs)
  }
  return all
}

function folderOf(files: Record<string, string | Uint8Array>): string {
  const folder = mkdtempSync(join(tmpdir(), 'spanwatch-files-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}

const readPath = (path: string) => collect((onProblem) => readBatches(path, { onProblem }))
const read = (content: string | Uint8Array) => readPath(join(folderOf({ run: content }), 'run'))

/** As if it were huge, and came a few bytes at a time. */
function readInPieces(content: string | Uint8Array) {
  async function* trickle() {
    const bytes = Buffer.from(content)
    for (let start = 0; start < bytes.length; start += 7) yield bytes.subarray(start, start + 7)
  }
  return collect((onProblem) => readStream(trickle(), onProblem, 150))
}

describe('reads like the clean file', () => {
  it.each<[string, string | Uint8Array]>([
    ['one line', CLEAN],
    ['indented', PRETTY],
    ['indented widely', PRETTY.replaceAll('\n', `\n${' '.repeat(99)}`)],
    ['with members in another order', JSON.stringify(JSON.parse(CLEAN), reversed)],
    ['lines with CRLF and blanks', `\n\r\n${LINES.join('\r\n\r\n')}\r\n`],
    ['documents run together', LINES.join('')],
    ['an array', `[${LINES.join(',\n')}]`],
    ['byte-order marks', LINES.map((line) => `\ufeff${line}\n`).join('')],
    ['UTF-16', utf16(`\ufeff${PRETTY}`)],
    ['UTF-16, big-endian', utf16(`\ufeff${PRETTY}`).swap16()],
    ['gzip in several members', Buffer.concat(LINES.map((line) => gzipSync(`${line}\n`)))],
    ['gzip of UTF-16', gzipSync(utf16(`\ufeff${CLEAN}`))],
    ['snake_case', CLEAN.replace(/"\w+":/g, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`))],
    ['upper-case ids', mapIds((hex) => hex.toUpperCase())],
    ['base64 ids', mapIds((hex) => Buffer.from(hex, 'hex').toString('base64'))],
    [
      'enum names',
      CLEAN.replaceAll('"kind":3', '"kind":"SPAN_KIND_CLIENT"').replaceAll('"code":2', '"code":"STATUS_CODE_ERROR"'),
    ],
    ['times as numbers', PRETTY.replace(/"(\d{19})"/g, '$1')],
    ['bare resources', JSON.stringify(JSON.parse(CLEAN).resourceSpans)],
    ["Jaeger's API v3", `{"result":${CLEAN}}`],
    ["Tempo's API v2", `{"trace":${CLEAN},"metrics":{}}`],
    [
      "Tempo's batches",
      mapIds((hex) => hex.replace(/^0+/, ''))
        .replace('resourceSpans', 'batches')
        .replace('scopeSpans', 'instrumentationLibrarySpans')
        .replace('"scope"', '"instrumentationLibrary"'),
    ],
    ['protobuf', encodeTraces(SPANS)],
    ['protobuf in gzip', gzipSync(Buffer.concat(SPANS.map((span) => encodeTraces([span]))))],
    ['protobuf after lengths', prefixed(...SPANS.map((span) => encodeTraces([span])))],
  ])('%s', async (_name, content) => {
    expect(await read(content)).toEqual({ spans: SPANS, logs: [], problems: [] })
    expect(await readInPieces(content)).toEqual({ spans: SPANS, logs: [], problems: [] })
  })
})

it.each([
  ['JSON', [JSON.stringify(METRICS), CLEAN, encodeLogsJson([LOG]), JSON.stringify(METRICS)].join('\n')],
  ['protobuf', prefixed(metricsToProtobuf(METRICS), encodeTraces(SPANS), encodeLogs([LOG]))],
])('reads logs and notes metrics in %s', async (_name, content) => {
  const expected = { spans: SPANS, logs: [LOG], problems: [expect.stringContaining('skipped metrics')] }
  expect(await read(content)).toEqual(expected)
  expect(await readInPieces(content)).toEqual(expected)
})

it("reads Jaeger's download", async () => {
  const tag = (key: string, type: string, value: unknown) => ({ key, type, value })
  const span = {
    traceID: 'a1',
    spanID: 'b2',
    operationName: 'chat',
    references: [
      { refType: 'FOLLOWS_FROM', traceID: 'ff', spanID: 'ee' },
      { refType: 'CHILD_OF', traceID: 'a1', spanID: 'b1' },
    ],
    startTime: 1_760_000_000_000_001,
    duration: 5,
    tags: [
      tag('tokens', 'int64', 7),
      tag('share', 'float64', 1),
      tag('span.kind', 'string', 'client'),
      tag('error', 'bool', true),
      tag('otel.status_description', 'string', 'no'),
      tag('otel.scope.name', 'string', 'tests'),
    ],
    logs: [{ timestamp: 1_760_000_000_000_002, fields: [tag('event', 'string', 'retry'), tag('late', 'bool', false)] }],
    processID: 'p1',
  }
  const trace = { traceID: 'a1', spans: [span], processes: { p1: { serviceName: 'shop', tags: null } } }
  const content = JSON.stringify({ data: [trace], total: 0, errors: null })
  const { spans } = await read(content)
  expect(spans).toMatchObject([
    {
      resource: { attributes: new Map([['service.name', 'shop']]) },
      scope: { name: 'tests' },
      traceId: 'a1'.padStart(32, '0'),
      parentSpanId: 'b1'.padStart(16, '0'),
      kind: 3,
      startNs: 1_760_000_000_000_001_000n,
      endNs: 1_760_000_000_000_006_000n,
      attributes: new Map(Object.entries({ tokens: 7n, share: 1 })),
      events: [{ name: 'retry', timeNs: 1_760_000_000_000_002_000n, attributes: new Map([['late', false]]) }],
      links: [{ spanId: 'ee'.padStart(16, '0') }],
      statusCode: 2,
      statusMessage: 'no',
    },
  ])
  expect((await readInPieces(content)).spans).toEqual(spans)
})

describe('reports, and reads the rest', () => {
  it('a last line that is cut off anywhere', async () => {
    const last = Buffer.from(encodeTracesJson([plainSpan(4)]))
    for (let length = 1; length < last.length; length += 3) {
      async function* content() {
        yield Buffer.concat([
          Buffer.from(`${CLEAN}\n`),
          last.subarray(0, length),
          Buffer.from(length % 2 ? '\r\n' : ''),
        ])
      }
      const result = await collect((onProblem) =>
        readStream(content(), (message, place) => onProblem(`${place}: ${message}`)),
      )
      expect(result).toEqual({ spans: SPANS, logs: [], problems: [expect.stringMatching(/^line 2: .*cut off/)] })
    }
  })

  it.each([
    [
      'protobuf that is cut off',
      prefixed(encodeTraces(SPANS), encodeTraces(SPANS)).subarray(0, -9),
      /byte \d+: .*cut off/,
    ],
    ['gzip without its end', gzipSync(`${LINES.join('\n')}\n`).subarray(0, -8), /gzip .*cut off/],
    [
      'a bad span',
      `${CLEAN}\n${encodeTracesJson([plainSpan(4, { spanId: 'ab' })])}`,
      /run, line 2: rejected 1 record: spanId/,
    ],
    ['a cut inside a character', Buffer.from(`${CLEAN}\n{"é`).subarray(0, -1), /line 2: .*cut off/],
    ['a cut inside a character of UTF-16', utf16(`\ufeff${CLEAN}\n{"é`).subarray(0, -1), /line 2: .*cut off/],
  ])('%s', async (_name, content, problem) => {
    expect(await read(content)).toEqual({ spans: SPANS, logs: [], problems: [expect.stringMatching(problem)] })
  })

  it('a long gzip stream without its end', async () => {
    const { spans } = await read(gzipSync(`${CLEAN}\n`.repeat(2000)).subarray(0, -8))
    expect(spans).toHaveLength(6000)
  })
})

it.each<[string | Uint8Array, RegExp]>([
  ['', /run: it is empty/],
  ['name,age\n', /run, line 1: this is not JSON/],
  [`// saved today\n${CLEAN}`, /run, line 1: .* a comment/],
  ['{"name":"a package"}', /run, line 1: this JSON holds no traces/],
  ['{"resourceSpans":{}}', /run, line 1: resourceSpans must be an array/],
  [PRETTY.slice(0, 400), /run, line 1: the JSON is cut off/],
  [PRETTY.replace('"shop"', 'shop'), /run, line 9, column 30: not valid JSON: Unexpected token 's'/],
  [[LINES[0], LINES[1]?.slice(0, 32), LINES[2]].join('\n'), /run, line 2: not valid JSON/],
  [`${CLEAN}\nDone.\n`, /run, line 2: this is not JSON/],
  [encodeTracesJson([plainSpan(1, { traceId: '' })]), /no record in it is valid: traceId/],
  [Buffer.from('\n{"resourceSpans":[],"é":1}', 'latin1'), /run, line 2: it is not valid UTF-8. Save it as UTF-8/],
  [utf16('{"resourceSpans":[]}'), /run, line 1: .*UTF-16 without a byte-order mark.*Save it as UTF-8/],
  [utf16(PRETTY).swap16(), /Save it as UTF-8/],
  [utf16('\ufeff{"\ud800":1}'), /run: it is not valid UTF-16LE/],
  [gzipSync(CLEAN).fill(7, 20, 40), /damaged gzip/],
  [Buffer.from('504b03040000', 'hex'), /zip archive/],
])('names the file, place and cause of what is unreadable (%#)', async (content, message) => {
  const error = await read(content).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(UserError)
  expect(error.message).toMatch(message)
})

describe('a folder', () => {
  it('is read in order, without what is not traces', async () => {
    const [first = '', second = '', third = ''] = LINES
    const folder = folderOf({
      'a.json': first,
      'b/c.gz': gzipSync(second),
      d: third,
      '.hidden': CLEAN,
      README: 'Traces',
    })
    symlinkSync(folder, join(folder, 'b/again'))
    expect(await readPath(folder)).toEqual({
      spans: SPANS,
      logs: [],
      problems: [expect.stringContaining('README: skipped')],
    })
  })

  it('is an error if it is missing, holds no traces, or holds damaged ones', async () => {
    await expect(readPath(join(folderOf({}), 'missing'))).rejects.toThrow('missing: there is no such file or folder')
    await expect(readPath(folderOf({ README: 'Traces' }))).rejects.toThrow('holds no trace files')
    await expect(readPath(folderOf({ a: CLEAN, b: PRETTY.slice(0, 99) }))).rejects.toThrow('b, line 1')
  })
})
