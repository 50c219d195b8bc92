// The fixtures are made by scripts/capture/exports.ts.
import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { SENT_TO_PHOENIX } from '../../../scripts/capture/programs.ts'
import { analyzeFile, noModels } from '../../../test/support/analyze.ts'
import { temporaryFile } from '../../../test/support/serve.ts'
import { packagePath } from '../../support/paths.ts'
import { readBatches } from './read.ts'

const exported = (name) => packagePath(`test/fixtures/exports/${name}.gz`)
const textOf = (name) => gunzipSync(readFileSync(exported(name))).toString()
const lines = (records) => records.map((record) => JSON.stringify(record)).join('\n')
const check = (path) => analyzeFile(path, { only: ['loop'], models: noModels })

/** What must be the same whichever way the spans came. */
async function essence(...paths) {
  const results = await Promise.all(paths.map(check))
  const sorted = (items) => items.map((item) => JSON.stringify(item)).sort()
  return {
    traces: sorted(
      results.flatMap(({ traces }) =>
        traces.map((trace) => [
          ...[
            'agent',
            'llm_calls',
            'tool_calls',
            'input_tokens',
            'output_tokens',
            'cost_usd',
            'ending',
            'first_message',
          ].map((field) => trace[field]),
          trace.dimensions.prompt,
        ]),
      ),
    ),
    findings: sorted(
      results.flatMap(({ findings }) => findings.map(({ kind, subject, count }) => [kind, subject, count])),
    ),
  }
}

const asSent = (...names) => essence(...names.map((name) => packagePath(`test/fixtures/frameworks/${name}.jsonl.gz`)))

async function read(content, options = {}) {
  const [spans, problems] = [[], []]
  const onProblem = (message) => problems.push(message.replace(/^.*export/, ''))
  for await (const batch of readBatches(temporaryFile('export', content), { onProblem, ...options }))
    spans.push(...batch.spans)
  return { spans, problems }
}

describe('Phoenix', () => {
  const { data: spans } = JSON.parse(textOf('phoenix-spans.json'))

  it.each([
    ['its API', () => textOf('phoenix-spans.json')],
    ['its API as OTLP', () => textOf('phoenix-otlp.json')],
    ['its data frame', () => textOf('phoenix-frame.jsonl')],
    ['its download as JSON lines', () => lines(spans)],
    [
      'its download as OTLP',
      () =>
        textOf('phoenix-otlp.json').replace(
          /^\{"data":(\[.*\])[^\]]*$/s,
          '{"resource_spans":[{"scope_spans":[{"spans":$1}]}]}',
        ),
    ],
  ])('gives from %s what the spans that it was sent give', async (_, content) => {
    const wanted = await asSent(...SENT_TO_PHOENIX)
    expect(wanted.findings).toHaveLength(SENT_TO_PHOENIX.length)
    expect(await essence(temporaryFile('export', content()))).toEqual(wanted)
  })

  it('names a span that cannot be read, and keeps the others', async () => {
    const [bad, ...good] = spans
    const result = await read({ data: [{ ...bad, start_time: '12/01/2026' }, ...good] })
    expect(result.spans).toHaveLength(good.length)
    expect(result.problems).toEqual([
      expect.stringMatching(`line 1: .*start_time must be .*span ${bad.context.span_id}`),
    ])
  })

  it.each([
    '2026-12-01T09:00:00.25Z',
    '2026-12-01 09:00:00.250000',
    '2026-12-01T14:30:00.25+05:30',
    '2026-12-01T04:00:00.25-0500',
    '2026-12-01 10:00:00.25+01',
    1796115600.25,
    1796115600250,
    1796115600250000,
    '1796115600250000000',
  ])('reads the time %s', async (start_time) => {
    expect((await read({ ...spans[0], start_time })).spans).toMatchObject([{ startNs: 1796115600250000000n }])
  })

  it('says what to do with a data frame in another form', async () => {
    await expect(read({ name: { a: 'x' }, span_kind: { a: 'LLM' }, 'context.span_id': { a: 'a' } })).rejects.toThrow(
      'orient="records"',
    )
    await expect(read('name,context.trace_id,events\n')).rejects.toThrow('it is CSV: export it as JSON')
  })
})

describe('Langfuse', () => {
  const { data: observations } = JSON.parse(textOf('langfuse-observations.json'))
  const asBlobRow = ({ model, ...observation }) => ({
    ...Object.fromEntries(
      Object.entries(observation).map(([key, value]) => [
        key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
        value,
      ]),
    ),
    provided_model_name: model,
    start_time: observation.startTime.replace('T', ' ').replace('Z', ''),
    parent_observation_id: observation.parentObservationId ?? '',
  })

  it.each([
    ['a page of observations', () => textOf('langfuse-observations.json')],
    ['whole traces', () => textOf('langfuse-traces.jsonl')],
    ['rows in blob storage', () => lines(observations.map(asBlobRow))],
  ])('gives from %s what the spans of its SDK give', async (_, content) => {
    const path = temporaryFile('export', content())
    expect(await essence(path)).toEqual(await asSent('langfuse'))
    expect((await check(path)).findings).toMatchObject([
      { service: 'shop', dimensions: { version: '1.4', environment: 'production', user: 'ada' } },
    ])
  })

  it('makes one run of an older trace, which has any text for ids and no root', async () => {
    const calls = observations.filter(({ type }) => type !== 'AGENT' && type !== 'SPAN')
    const traceId = calls.find(({ input }) => input.includes('A-1042')).traceId
    const own = calls
      .filter((call) => call.traceId === traceId)
      .map((call, index) => ({ ...call, id: `call ${index}`, traceId: 'order 7', parentObservationId: null }))
    const trace = { id: 'order 7', timestamp: own[0].startTime, name: 'support', observations: own }
    expect(await check(temporaryFile('export', trace))).toMatchObject({
      traces: [{ name: 'support', ended: true, llm_calls: 6, tool_calls: 5 }],
      findings: [{ kind: 'spinning', count: 5 }],
    })
    await expect(read({ data: [{ ...trace, observations: ['call 0'] }] })).rejects.toThrow('without their observations')
  })
})

describe('when it keeps going', () => {
  const good = lines(JSON.parse(textOf('phoenix-spans.json')).data.slice(0, 3)).split('\n')

  it.each([
    ['cut short', good[1].slice(0, 150)],
    ['cut after a comma', '{"name":"a",'],
    ['no JSON', 'Killed'],
    ['other JSON', '{"level":"info"}'],
  ])('a line that is %s costs only itself', async (_, bad) => {
    const { spans, problems } = await read([good[0], good[1], bad, good[2], ''].join('\r\n'), { keepsGoing: true })
    expect(spans).toHaveLength(3)
    expect(problems).toEqual([expect.stringMatching(/^, line 3: skipped a line: /)])
  })

  it('so does a first line that is cut short', async () => {
    const { spans, problems } = await read([good[0].slice(0, 150), good[1]].join('\n'), { keepsGoing: true })
    expect([spans.length, problems.length]).toEqual([1, 1])
  })

  it('documents of many lines are read whole', async () => {
    const indented = JSON.stringify(JSON.parse(good[2]), null, 2)
    for (const content of [
      `${good[0]}\n${good[1]}\n${indented}`,
      `{"data":[\n${good.join(',\n')}\n]}`,
      `[${good.join(',\n')}]`,
    ]) {
      const { spans, problems } = await read(content, { keepsGoing: true })
      expect([spans.length, problems]).toEqual([3, []])
    }
  })
})
