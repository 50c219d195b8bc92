import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import { openStore } from '../../src/store/index.ts'
import { searches } from '../../src/store/schema/searches.ts'
import { reasoningRun, writtenPassages } from '../support/reasoning.ts'
import { Script } from '../support/script.ts'
import { eventually, jsonLines, spanwatch, startServe, temporaryFile, temporaryFolder } from '../support/serve.ts'

const ONLY = ['--detectors', 'doom_loop']
const spiral = (seed: string, count = 6) => reasoningRun(new Array(count).fill('But is that really so?'), { seed })
const quiet = (seed: string) => reasoningRun(['It is so.'], { seed, reply: 'Yes.' })
const idOf = (spans) => spans[0].traceId
const fileOf = (...runs) => temporaryFile('runs.pb', Buffer.from(encodeTraces(runs.flat())))

async function asGuest(data: string, use) {
  const store = await openStore({ role: 'guest', data })
  await use(store).finally(() => store.close())
}

test.each([0, 0.2])(
  'audit vouches for what serve spilled with a codec error of %d, until a match is removed',
  async (max_error) => {
    const serve = await startServe({ args: ONLY, config: { trajectories: { memory_mb: 0, max_error } } })
    const [first, second] = writtenPassages().filter(({ onset }) => onset === null)
    // Reasoning that leads to no reply is always searched.
    const script = new Script()
      .user('Why did it sink?')
      .say(undefined, { reasoning: first.steps.join(' ') })
      .user('Well?')
    await serve.send(
      script.say(undefined, { reasoning: [...second.steps, 'The cake sank in its middle.'].join(' ') }).end(),
    )
    const auditing = () => spanwatch(['audit', ...serve.storage, '--format', 'jsonl'])
    await eventually(async () =>
      expect(await serve.query("SELECT checks['doom_loop'] AS s FROM traces")).toEqual([{ s: 'checked' }]),
    )
    expect(await serve.query('SELECT earlier_steps FROM searches ORDER BY first_step')).toEqual([
      { earlier_steps: [] },
      { earlier_steps: [0] },
    ])
    expect((await serve.query('SELECT text FROM embeddings')).length > 0).toBe(max_error === 0)
    const sound = await auditing()
    expect([sound.code, jsonLines(sound.stdout)]).toMatchObject([0, [{ traces: 1, revisits: 1, misses: 0, gaps: 0 }]])

    await serve.stop()
    await asGuest(serve.storage[1], ({ database }) =>
      database.engine.command(
        `ALTER TABLE ${database.nameOf(searches)} UPDATE revisit_steps = [] WHERE true SETTINGS mutations_sync = 2`,
      ),
    )
    const { code, stdout } = await auditing()
    expect([code, jsonLines(stdout)[0]]).toMatchObject([1, { type: 'miss', earlier_text: first.steps[0] }])
  },
)

test('audit lists what was not searched, and marks feed eval and calibrate', async () => {
  const serve = await startServe({ args: ONLY, config: { models: { enabled: false } } })
  const [right, wrong] = [spiral('right', 20), spiral('wrong')]
  await serve.send([...right, ...wrong, ...quiet('quiet')])
  const findings = await eventually(async () => {
    const found = await serve.findings()
    expect(found).toHaveLength(2)
    return found
  })
  await serve.stop()
  const run = (...args: string[]) =>
    spanwatch([...args, ...serve.storage], { env: { SPANWATCH_MODELS_ENABLED: 'false' } })
  const audited = await run('audit', idOf(right).slice(0, 8))
  expect([audited.code, audited.stdout]).toEqual([1, expect.stringMatching(/^gap .*models\.enabled.*\n.* 1 gap\.\n$/)])

  await asGuest(serve.storage[1], async ({ marks }) => {
    for (const { id, trace_id, detector, kind, service, subject, time } of findings) {
      const verdict = trace_id === idOf(right) ? 'right' : 'wrong'
      await marks.write({
        finding_id: id,
        trace_id,
        verdict,
        mute: false,
        detector,
        kind,
        service,
        subject,
        note: '',
        time,
      })
    }
  })
  expect(jsonLines((await run('eval', '--format', 'jsonl')).stdout)).toMatchObject([
    { type: 'false_alarm', trace_id: idOf(wrong) },
    { detector: 'doom_loop', precision: 0.5, recall: 1 },
    { detector: 'any' },
  ])
  const { code, stdout, stderr } = await run('calibrate', ...ONLY)
  expect(code).toBe(1)
  expect(stderr).toMatch(/Left out 1 run.*too few runs for a rate of 2%/s)
  expect(parse(stdout).detectors.doom_loop.min_returns).toBe(5)
})

test('eval scores files by their labels', async () => {
  const runs = { found: spiral('a'), missed: quiet('b'), alarm: spiral('c'), healthy: quiet('d') }
  const rows = Object.values(runs).map((spans, index) => `${idOf(spans)},${index < 2},s${index % 2}`)
  const labels = temporaryFile('labels.csv', ['trace_id,label,slice', ...rows, 'abc,true,'].join('\n'))
  const args = ['eval', fileOf(...Object.values(runs), quiet('e')), '--labels', labels, ...ONLY]
  const { code, stdout, stderr } = await spanwatch([...args, '--format', 'jsonl'])
  expect(code).toBe(0)
  expect(stderr).toMatch(/lacks 1 labelled trace.*1 trace with no label/s)
  expect(jsonLines(stdout)).toMatchObject([
    { type: 'miss', trace_id: idOf(runs.missed) },
    { type: 'false_alarm', trace_id: idOf(runs.alarm), detector: 'doom_loop' },
    { detector: 'doom_loop', precision: 0.5, recall: 0.5, f1: 0.5, true_negatives: 1 },
    { detector: 'any', slice: null, f1: 0.5 },
    { slice: 's0', recall: 1, false_alarm_rate: 1 },
    { slice: 's1', recall: 0, precision: null },
  ])
  expect((await spanwatch(args)).stdout).toMatch(/doom_loop +1 +1 +1 +2 +0\.500 +0\.500 +0\.500/)
})

test('calibrate writes a config under which analyze is quiet', async () => {
  const file = fileOf(...Array.from({ length: 20 }, (_, index) => spiral(`${index}`, 4)))
  const output = join(temporaryFolder(), 'fitted.yaml')
  const base = temporaryFile('base.yaml', 'models:\n  enabled: false # offline\n')
  expect((await spanwatch(['calibrate', file, '--rate', '10%', '--config', base, '-o', output, ...ONLY])).code).toBe(0)
  expect(readFileSync(output, 'utf8')).toContain('# offline')
  const analyzed = (config: string) => spanwatch(['analyze', file, '--config', config, '--fail-on', 'warning', ...ONLY])
  expect([(await analyzed(base)).code, (await analyzed(output)).code]).toEqual([1, 0])
})
