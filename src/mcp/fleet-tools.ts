import { z } from 'zod'
import { SEVERITIES } from '../detectors/incident.ts'
import { patternKey } from '../findings/pattern.ts'
import { compareStored } from '../offline/compare/index.ts'
import { UserError } from '../support/errors.ts'
import { DAY_MS } from '../support/time.ts'
import { trendsIn } from '../web/api/trends.ts'
import { defineTool, filterInput, filterOf, scopeInput } from './tool.ts'

const DEFAULT_DAYS = 7

export const listProblems = defineTool({
  name: 'list_problems',
  description:
    'Lists the patterns of findings, worst first, with how many runs each hit, what it wasted, whether it is new or rising, its rate in each version, what to try and its latest run. ' +
    `Without "since" it covers the last ${DEFAULT_DAYS} days that have runs.`,
  input: filterInput.extend({ limit: z.number().int().min(1).max(25).default(10) }),
  async run(input, { store, config, links }) {
    const asked = filterOf(input)
    const { overviews } = store
    const end = Math.min(Date.now(), new Date(asked.until ?? (await overviews.extent())?.last ?? Date.now()).getTime())
    const filter = { ...asked, since: asked.since ?? end - DEFAULT_DAYS * DAY_MS }
    const problems = await overviews.problems(filter, input.limit)
    const { traces: runs, cost_usd } = await overviews.traceTotals(filter)
    const rates = new Map((await trendsIn(store, filter)).patterns.map((pattern) => [patternKey(pattern), pattern]))
    return {
      since: new Date(filter.since).toISOString(),
      runs,
      cost_usd,
      totals: await overviews.totals(filter),
      problems: problems.map(({ dismissed: _none, ...problem }) => ({
        ...problem,
        ...rates.get(patternKey(problem)),
        advice: config.plan.detectors.find(({ name }) => name === problem.detector)?.kinds[problem.kind]?.advice,
        url: links.toFinding(problem.latest),
      })),
    }
  },
})

const RATES_GIVEN = 15

export const compareVersions = defineTool({
  name: 'compare_versions',
  description:
    'Compares two sets of runs: which findings rose by more than chance explains, with example runs, and what differed in ' +
    'the models, tools and prompt lines. Without "base" and "head" it takes the two versions that came last.',
  input: scopeInput.extend({
    by: z
      .string()
      .min(1)
      .default('version')
      .describe('A dimension such as model or prompt, service, agent, or an attribute.'),
    base: z.string().optional().describe('Its value before.'),
    head: z.string().optional().describe('Its value after.'),
    severity: z.enum(SEVERITIES).optional().describe('Findings count from this on. By default warning.'),
  }),
  async run({ by, base: givenBase, head: givenHead, severity, ...scope }, { store, config }) {
    const filter = filterOf(scope)
    const isGiven = givenBase !== undefined && givenHead !== undefined
    const known = isGiven ? {} : (await store.runs.choices(filter)).dimensions
    const values = (Object.hasOwn(known, by) && known[by]) || []
    const head = givenHead ?? values.find((value) => value !== givenBase)
    const base = givenBase ?? values.find((value) => value !== head)
    if (base === undefined || head === undefined)
      throw new UserError(`Give "base" and "head": no two values of ${by} are known.`)
    const { rates, ...comparison } = await compareStored(store, config, { by, base, head, severity, filter })
    return { ...comparison, rates: rates.slice(0, RATES_GIVEN), more_rates: Math.max(0, rates.length - RATES_GIVEN) }
  },
})
