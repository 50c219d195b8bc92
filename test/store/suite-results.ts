import { expect, it } from 'vitest'
import type { Store } from '../../src/store/index.ts'
import { digest } from '../../src/support/hash.ts'
import { minute, sampleCall, sampleFinding, sampleMark, sampleSummary, traceIdOf } from './samples.ts'

/** What every kind of store must do with what is derived from spans. */
export function resultTests(store: () => Store): void {
  it('keeps one row for a finding, its highest revision, even when it moves to another time and trace', async () => {
    const [before, after] = [traceIdOf('moves from'), traceIdOf('moves to')]
    const onset = { onset_trace_id: traceIdOf('onset') }
    const latest = sampleFinding('moves', after, { ...onset, revision: 3, time: minute(900) })
    await store().findings.write([latest])
    await store().findings.write([sampleFinding('moves', before, { ...onset, revision: 2 })])
    await store().findings.write([latest])

    expect(await store().findings.get(['moves'])).toEqual([latest])
    expect(await store().findings.ofTraces([after])).toEqual([latest])
    expect(await store().findings.ofTraces([onset.onset_trace_id])).toEqual([latest])
    expect(await store().findings.ofTraces([before])).toEqual([])
    expect(await store().select(`SELECT id FROM findings WHERE trace_id = '${before}'`)).toEqual([])
    expect(await store().select(`SELECT id FROM findings WHERE id = 'moves' AND time < '2026-01-01 01:00:00'`)).toEqual(
      [],
    )
  })

  it('shows a retracted finding only among all findings', async () => {
    const traceId = traceIdOf('retracted')
    const retracted = sampleFinding('retracted', traceId, { revision: 2, status: 'retracted' })
    await store().findings.write([sampleFinding('retracted', traceId)])
    await store().findings.write([retracted])
    expect(await store().findings.ofTraces([traceId])).toEqual([retracted])
    expect(await store().findings.list({ traceIdPrefix: traceId })).toEqual([])
    expect(await store().select("SELECT status FROM findings WHERE id = 'retracted'")).toEqual([])
    expect(await store().select("SELECT status FROM all_findings WHERE id = 'retracted'")).toEqual([
      { status: 'retracted' },
    ])
  })

  it('stores every call of a run that has too many for one insert', async () => {
    const traceId = traceIdOf('many calls')
    await store().calls.write(Array.from({ length: 10_001 }, (_, at) => sampleCall(traceId, { span_id: `${at}` })))
    expect(await store().select(`SELECT count() AS n FROM llm_calls WHERE trace_id = '${traceId}'`)).toEqual([
      { n: 10_001 },
    ])
  })

  it('lists findings newest first, by filters', async () => {
    const service = "o'list"
    await store().findings.write([
      sampleFinding('list-a', traceIdOf('a'), { service, time: minute(10), severity: 'info' }),
      sampleFinding('list-b', traceIdOf('b'), { service, time: minute(30), detector: 'cost', agent: null }),
      sampleFinding('list-c', traceIdOf('c'), { service, time: minute(20), severity: 'critical', message: '\ud800' }),
    ])
    const ids = async (filter = {}) =>
      (await store().findings.list({ service, ...filter })).map(({ id }) => id.at(-1)).join('')
    expect(await ids()).toBe('bca')
    expect(await ids({ limit: 2 })).toBe('bc')
    expect(await ids({ minSeverity: 'warning' })).toBe('bc')
    expect(await ids({ since: minute(20), until: minute(30) })).toBe('c')
    expect(await ids({ detector: 'loop', agent: 'support' })).toBe('ca')
    expect(await ids({ traceIdPrefix: traceIdOf('a').slice(0, 6) })).toBe('a')
  })

  it('lists the newest findings of a kind that many later ones have buried, and none at a time it has left', async () => {
    const traceId = traceIdOf('buried')
    const at = (id, minutes, fields) => sampleFinding(id, traceId, { time: minute(minutes), ...fields })
    await store().findings.write(Array.from({ length: 100 }, (_, n) => at(`later ${n}`, 9000 + n, { service: 'busy' })))
    await store().findings.write([at('left', 9500, { service: 'busy' }), at('buried', 8000, { service: 'quiet' })])
    await store().findings.write([at('left', 7000, { service: 'busy', revision: 2 })])
    const ids = async (service) => (await store().findings.list({ service, limit: 2 })).map(({ id }) => id)
    expect(await ids('busy')).toEqual(['later 99', 'later 98'])
    expect(await ids('quiet')).toEqual(['buried'])
  })

  it('keeps the summary that saw the most, and then the later one', async () => {
    const traceId = traceIdOf('summary')
    const winner = sampleSummary(traceId, { spans: 4, logs: 1, start_time: minute(-5000), severity: 'critical' })
    await store().traces.write([sampleSummary(traceId, { spans: 5 })])
    await store().traces.write([winner])
    await store().traces.write([sampleSummary(traceId, { spans: 4 })])
    expect(await store().traces.get([traceId])).toEqual([winner])
    expect(await store().select(`SELECT * FROM traces WHERE trace_id = '${traceId}'`)).toEqual([
      { ...winner, version: null, environment: null, model: null, prompt: null, user: null, tenant: null },
    ])
    expect(await store().traces.list({ traceIdPrefix: traceId, since: minute(0) })).toEqual([])
  })

  it('finds traces by conversation, state and filters', async () => {
    const [open, pending, done] = [traceIdOf('open'), traceIdOf('pending'), traceIdOf('done')]
    const shared = { service: 'finder', conversation_id: 'chat' }
    await store().traces.write([sampleSummary(done, { ...shared, ended: false, checks: { loop: 'pending' } })])
    await store().traces.write([
      sampleSummary(open, { ...shared, ended: false, start_time: minute(3), input_tokens: 1e30, output_tokens: 1.5 }),
      sampleSummary(pending, { ...shared, checks: { loop: 'pending' }, start_time: minute(2), spans: 7 }),
      sampleSummary(done, { ...shared, conversation_id: 'other', severity: 'warning' }),
    ])
    await store().findings.write([sampleFinding('finder', pending, { detector: 'grounding' })])

    expect(await store().conversations.members(['chat'])).toMatchObject([
      { id: 'chat', services: ['finder'], traceId: pending, spans: 7, logs: 0 },
      { id: 'chat', services: ['finder'], traceId: open, spans: 3, logs: 0 },
    ])
    expect(await store().traces.pending()).toEqual([pending])
    const ids = async (filter = {}) =>
      (await store().traces.list({ service: 'finder', ...filter })).map((t) => t.trace_id)
    expect(await ids()).toEqual([open, pending, done])
    expect(await ids({ limit: 2 })).toEqual([open, pending])
    expect(await ids({ minSeverity: 'info' })).toEqual([done])
    expect(await ids({ detector: 'grounding' })).toEqual([pending])
  })

  it('stores a text once for each model, and gives its vector back bit for bit', async () => {
    const text = 'embed me'
    const vector = Float32Array.from({ length: 384 }, (_, n) => Math.sin(n) / 10 ** (n % 9))
    for (const name of ['e1', 'e2']) {
      await store().embeddings.write(
        'mini',
        [{ text, vector }],
        [{ traceId: traceIdOf(name), spanId: 'ab', digest: digest(text) }],
      )
    }
    expect(await store().embeddings.vectors('mini', [digest(text), digest('no')])).toEqual(
      new Map([[digest(text), vector]]),
    )
    expect(await store().embeddings.vectors('other', [digest(text)])).toEqual(new Map())
    expect(await store().select(`SELECT length(vector) AS n FROM embeddings WHERE text = '${text}'`)).toEqual([
      { n: 384 },
    ])
    expect(await store().select(`SELECT span_id FROM embedding_uses WHERE digest = '${digest(text)}'`)).toHaveLength(2)
  })

  it('reads a queue in order', async () => {
    const entry = (sequence: number, queue = 'jaeger') => ({
      queue,
      sequence,
      traceId: traceIdOf(`queued ${sequence % 2}`),
      itemId: `item ${sequence}`,
      payload: '',
    })
    await store().outbox.append([entry(3), entry(10), entry(99, 'webhook')])
    await store().outbox.append([entry(1), entry(2), entry(3)])
    expect(await store().outbox.read('jaeger', 1, 2)).toEqual([entry(2), entry(3)])
    expect(await store().outbox.read('jaeger', 2, 9)).toEqual([entry(3), entry(10)])
    expect(await store().outbox.ofTraces([entry(1).traceId])).toEqual([entry(1), entry(3), entry(99, 'webhook')])
    expect(await store().outbox.lastSequence('jaeger')).toBe(10)
    expect(await store().outbox.lastSequence('empty')).toBe(0)
  })

  it('keeps the last value of a checkpoint', async () => {
    const { checkpoints } = store()
    await checkpoints.set('position', 9)
    await Promise.all([checkpoints.set('position', 5), checkpoints.set('position', 1), checkpoints.set('word', 'a')])
    expect(await checkpoints.getNumber('position')).toBe(1)
    expect(await checkpoints.getText('word')).toBe('a')
    expect(await checkpoints.getNumber('unset')).toBeUndefined()
  })

  it('keeps the latest mark on a finding', async () => {
    const latest = sampleMark('marked', traceIdOf('marked'), { mute: true, time: minute(9) })
    await store().marks.write(latest)
    await store().marks.write(sampleMark('marked', traceIdOf('marked')))
    expect(await store().marks.ofFindings(['marked'])).toEqual([latest])
    expect(await store().marks.list({ onlyMuted: true })).toEqual([latest])
    expect(await store().select("SELECT * FROM marks WHERE finding_id = 'marked'")).toEqual([latest])
  })

  it('binds parameters as text, and selects without writing', async () => {
    const text = "'; DROP TABLE x -- \\ \n\t"
    expect(await store().select('SELECT {text:String} AS text', { text })).toEqual([{ text }])
    await expect(store().select('TRUNCATE TABLE sw_spans')).rejects.toThrow(/readonly/)
    await store().ping()
  })
}
