import type { Severity } from '../../detectors/incident.ts'
import { severityRank } from '../../findings/finding.ts'
import {
  type Group,
  type Hits,
  MAX_GROUPS,
  MEASURES,
  type Measure,
  type RunTotals,
  SIDES,
  type Side,
} from '../../store/comparisons.ts'
import { UserError } from '../../support/errors.ts'
import {
  type Count,
  chanceOfRise,
  differenceOf,
  FALSE_ALARM_RATE,
  meanOf,
  rateOf,
  thresholdFor,
} from '../../support/statistics.ts'
import type { BlindSpots } from '../blind-spots.ts'
import type { Comparison, Direction, MeasureChange, Rate, RateChange } from './comparison.ts'
import { differencesBetween } from './differences.ts'
import type { Profile } from './profile.ts'

export class EmptySetError extends UserError {}

/** All that a comparison needs of one set of runs, whether they are in files or in storage. */
export interface RunSet {
  readonly name: string
  readonly totals: RunTotals
  readonly groups: readonly (Group & Hits)[]
  readonly profile: Profile
  readonly blindSpots: BlindSpots
}

/** The messages of these findings, by id. */
export type MessageSource = (findingIds: readonly string[]) => Promise<ReadonlyMap<string, string>>

type Pair = Group & Partial<Record<Side, Hits>>

const SCOPES: readonly Group['scope'][] = ['severity', 'kind', 'pattern']
const DIRECTIONS: readonly Direction[] = ['rose', 'fell', 'unchanged']
const MESSAGES_GIVEN = 20

export function groupKey({ scope, name, subject }: Group): string {
  return JSON.stringify([scope, name, subject])
}

export async function judge(
  sets: Readonly<Record<Side, RunSet>>,
  severity: Severity,
  messagesOf: MessageSource,
): Promise<Comparison> {
  const { base, head } = sets
  const countsOf = (pair: Pair): [Count, Count] => [
    { hits: pair.base?.hits ?? 0, runs: base.totals.runs },
    { hits: pair.head?.hits ?? 0, runs: head.totals.runs },
  ]
  const pairs = pairsOf(sets)
  const threshold = thresholdFor(pairs.map(countsOf))
  const thresholdOfFalls = thresholdFor(pairs.map(countsOf).map(([before, after]) => [after, before]))
  const judged = pairs
    .map((pair) => {
      const [before, after] = countsOf(pair)
      const p_value = chanceOfRise(before, after)
      const hasFallen = chanceOfRise(after, before) <= thresholdOfFalls
      const change: Direction = p_value <= threshold ? 'rose' : hasFallen ? 'fell' : 'unchanged'
      const rate = {
        ...describe(pair),
        change,
        p_value,
        base: rateIn(before, pair.base),
        head: rateIn(after, pair.head),
      }
      const quoted = change === 'rose' && pair.scope === 'pattern' ? pair.head?.examples[0]?.[1] : undefined
      return { rate, quoted }
    })
    .sort((a, b) => byImportance(a.rate, b.rate))
  const messages = await messagesOf(judged.flatMap(({ quoted }) => quoted ?? []).slice(0, MESSAGES_GIVEN))
  const [none, all] = [
    { hits: 0, runs: base.totals.runs },
    { hits: head.totals.runs, runs: head.totals.runs },
  ]
  return {
    base: { name: base.name, runs: base.totals.runs },
    head: { name: head.name, runs: head.totals.runs },
    severity,
    has_risen: judged.some(({ rate }) => rate.change === 'rose'),
    threshold,
    // A pattern is tested twice: by itself, and among all findings.
    has_enough_runs: chanceOfRise(none, all) <= FALSE_ALARM_RATE / 2,
    rates: judged.map(({ rate, quoted }) => ({ ...rate, message: messages.get(quoted ?? '') ?? null })),
    measures: MEASURES.map((measure) => measureChange(measure, base.totals, head.totals)),
    differences: differencesBetween(base.profile, head.profile),
    unjudged: SIDES.flatMap((side) => sets[side].blindSpots.describe().map((why) => `In ${sets[side].name}: ${why}`)),
  }
}

/** The groups to test. They are chosen by both sets together, so that the choice favours neither. */
function pairsOf(sets: Readonly<Record<Side, RunSet>>): Pair[] {
  const pairs = new Map<string, Pair>()
  for (const side of SIDES)
    for (const { scope, name, subject, ...hits } of sets[side].groups) {
      const group = { scope, name, subject }
      pairs.set(groupKey(group), { ...group, ...pairs.get(groupKey(group)), [side]: hits })
    }
  const pooled = ({ base, head }: Pair): number => (base?.hits ?? 0) + (head?.hits ?? 0)
  const commonest = [...pairs]
    .sort(([keyA, a], [keyB, b]) => pooled(b) - pooled(a) || (keyA < keyB ? -1 : 1))
    .slice(0, MAX_GROUPS)
    .map(([, pair]) => pair)
  // A wider group that has the same runs as a narrower one says nothing more.
  const repeats = (wide: Pair, narrow: Pair): boolean =>
    pooled(wide) === pooled(narrow) &&
    (wide.scope === 'kind'
      ? narrow.scope === 'pattern' && narrow.name === wide.name
      : narrow.scope === 'severity' && severityRank(narrow.name as Severity) > severityRank(wide.name as Severity))
  return commonest.filter((pair) => pair.scope === 'pattern' || !commonest.some((other) => repeats(pair, other)))
}

function describe(pair: Pair): Pick<RateChange, 'scope' | 'detector' | 'kind' | 'subject' | 'severity'> {
  const { scope, name, subject } = pair
  if (scope === 'severity') return { scope, detector: null, kind: null, subject: null, severity: name as Severity }
  const [detector = '', ...kind] = name.split('/')
  const seen = SIDES.flatMap((side) => pair[side]?.severity ?? []).sort((a, b) => severityRank(b) - severityRank(a))
  return { scope, detector, kind: kind.join('/'), subject: subject || null, severity: seen[0] as Severity }
}

function rateIn(count: Count, hits: Hits | undefined): Rate {
  return { runs: count.hits, ...rateOf(count), examples: hits?.examples.map(([traceId]) => traceId) ?? [] }
}

function byImportance(a: Omit<RateChange, 'message'>, b: Omit<RateChange, 'message'>): number {
  return (
    DIRECTIONS.indexOf(a.change) - DIRECTIONS.indexOf(b.change) ||
    SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope) ||
    severityRank(b.severity) - severityRank(a.severity) ||
    a.p_value - b.p_value
  )
}

function measureChange(measure: Measure, before: RunTotals, after: RunTotals): MeasureChange {
  const difference = differenceOf(before[measure], after[measure])
  const change = (difference?.low ?? 0) > 0 ? 'rose' : (difference?.high ?? 0) < 0 ? 'fell' : 'unchanged'
  return { measure, base: meanOf(before[measure]), head: meanOf(after[measure]), difference, change }
}
