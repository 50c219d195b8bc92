/** A comparison and a search by dimension beside the overview, on many stored runs. The rows are made inside ClickHouse. */
import { resolveConfig } from '../../src/config/load.ts'
import { compareStored } from '../../src/offline/compare/index.ts'
import { Mutes } from '../../src/server/mutes.ts'
import type { Store } from '../../src/store/index.ts'
import { quote } from '../../src/store/sql.ts'
import { Marks } from '../../src/web/api/marks.ts'
import { overviewOf } from '../../src/web/api/overview.ts'
import { listRuns } from '../../src/web/api/run-list.ts'
import { mergesDone } from './lookups.ts'

const RUNS_PER_INSERT = 250_000
const ROUNDS = 5
const PAGE = 50
const WEEK_MS = 7 * 86_400_000
const config = resolveConfig()

/** Two versions. 4 and 6 runs in 100 have a warning, and as many a note. Half are in conversations of three traces. */
async function fill(store: Store, runs: number): Promise<void> {
  const detectors = config.plan.detectors.map(({ name }) => quote(name))
  const checks = `map(${detectors.map((name, index) => `${name}, '${index % 3 ? 'checked' : 'no_data'}'`).join()})`
  const notes = `map(${detectors.flatMap((name, index) => (index % 3 ? [] : `${name}, 'It needs what this run lacks.'`)).join()})`
  const sinceMs = Date.now() - WEEK_MS
  for (let start = 0; start < runs; start += RUNS_PER_INSERT) {
    const source = `(SELECT number AS n, lower(hex(MD5(toString(n)))) AS trace, substring(trace, 1, 16) AS span,
        fromUnixTimestamp64Milli(toInt64(${sinceMs} + n / ${runs} * ${WEEK_MS}), 'UTC') AS at, n >= ${runs / 2} AS is_new,
        if(n % 6 < 3, hex(MD5(toString(intDiv(n, 3)))), NULL) AS chat, concat('service ', toString(intDiv(n, 3) % 5)) AS whose,
        cityHash64(n) % 100 < 8 + 4 * is_new AS has_finding, concat('Be brief. Follow policy ', toString(is_new), '.') AS text,
        substring(lower(hex(SHA256(text))), 1, 12) AS digest,
        map('version', if(is_new, '1.5', '1.4'), 'environment', 'production', 'model', 'gpt-4o', 'prompt', digest,
          'user', concat('user ', toString(n % 9973)), 'plan', concat('plan ', toString(n % 7))) AS stated
      FROM numbers(${start}, ${Math.min(RUNS_PER_INSERT, runs - start)}))`
    for (const insert of [
      `sw_traces (written_at, trace_id, conversation_id, service, agent, start_time, end_time, ended, ending, first_message,
         spans, llm_calls, tool_calls, steps, tool_errors, cost_usd, findings, checks, check_notes, dimensions)
       SELECT at, trace, chat, whose, 'support', at, at, true, 'answered', concat('Where is my order ', trace, ', please?'),
         9, 4, 4, 4 + n % 5, n % 11 = 0, 0.01 + n % 13 / 1000, has_finding, ${checks}, ${notes}, stated FROM ${source}`,
      `sw_findings (written_at, id, status, time, onset_time, last_time, trace_id, onset_trace_id, last_trace_id, span_id,
         conversation_id, service, agent, detector, kind, subject, severity, message, evidence, wasted_tokens, wasted_usd, dimensions)
       SELECT at, reverse(trace), 'active', at, at, at, trace, trace, trace, span, chat, whose, 'support', 'loop',
         concat('kind ', toString(n % 4)), concat('tool ', toString(n % 25)), if(cityHash64(n) % 2, 'warning', 'info'),
         repeat(trace, 4), concat('{"sample":"', repeat(trace, 8), '"}'), 3000, 0.01, stated FROM ${source} WHERE has_finding`,
      `sw_calls (written_at, trace_id, span_id, kind, service, agent, start_time, model, prompt)
       SELECT at, trace, concat(substring(span, 1, 15), toString(arrayJoin(range(4)))), 'model', whose, 'support', at, 'gpt-4o', digest FROM ${source}`,
      `sw_spans (written_at, trace_id, span_id, start_time, name, attribute_keys, attribute_values, attribute_types)
       SELECT at, trace, concat(substring(span, 1, 15), '0'), at, 'chat', ['gen_ai.operation.name', 'gen_ai.system_instructions'], ['chat', text], 'ss' FROM ${source}`,
    ])
      await store.database.engine.command(`INSERT INTO ${store.database.name}.${insert}`)
  }
  await mergesDone(store)
}

const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN

/** The jobs take turns, and a ratio is the median of each round's. */
export async function measureFleet(store: Store, runs: number): Promise<object[]> {
  await fill(store, runs)
  const marks = new Marks(store, new Mutes(store))
  const search = async (dimensions: Record<string, string>) =>
    (await listRuns(store, marks, { dimensions, withoutDismissed: true, limit: PAGE })).runs.length === PAGE
  // Each says whether its answer is the right one.
  const jobs: Record<string, () => Promise<boolean>> = {
    overview: async () => (await overviewOf(store, { withoutDismissed: true })).traces.traces === runs,
    async 'comparison of two versions'() {
      const { has_risen, differences } = await compareStored(store, config, { by: 'version', base: '1.4', head: '1.5' })
      return has_risen && differences.prompts.length === 1
    },
    'first page of a version': () => search({ version: '1.4' }),
    'first page of a user': () => search({ user: 'user 42' }),
    'first page of a named dimension': () => search({ plan: 'plan 3' }),
  }
  const times = new Map(Object.keys(jobs).map((name): [string, number[]] => [name, []]))
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, job] of Object.entries(jobs)) {
      const start = performance.now()
      if (!(await job())) throw new Error(`The ${name} is wrong.`)
      times.get(name)?.push(performance.now() - start)
    }
  const overview = times.get('overview') ?? []
  return [...times].map(([job, ms]) => ({
    job,
    ms: Math.round(median(ms)),
    'to the overview': Number(median(ms.map((each, round) => each / (overview[round] ?? 0))).toFixed(2)),
  }))
}
