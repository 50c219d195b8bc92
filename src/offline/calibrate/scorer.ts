import { LRUCache } from 'lru-cache'
import { createPlan } from '../../config/detector-settings.ts'
import type { Config } from '../../config/load.ts'
import { mergeSettings, type Settings } from '../../config/merge.ts'
import type { DetectorPlan, PlannedDetector } from '../../detectors/plan.ts'
import type { EngineServices } from '../../engine/check-runner.ts'
import type { Finding } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import { checkRun } from '../analyze/index.ts'
import type { MappedRun } from '../analyze/runs.ts'
import { governs, type Knob, type Levels, settingsAt, TOP_LEVEL } from './knobs.ts'

export interface Score {
  /** The lowest levels at which the run raises no alarm, or undefined where none do. */
  readonly levels?: Levels
  /** The alarms that no knob silences. */
  readonly stubborn: readonly Finding[]
  readonly traces: readonly TraceSummary[]
}

const PLANS_KEPT = 256

/**
 * Finds how quiet the knobs must be for a run. Most runs are checked once. The rest are checked again by bisection, at
 * once, so the models answer from their caches, and only by the detectors that raised an alarm.
 */
export class Scorer {
  private readonly plans = new LRUCache<string, DetectorPlan>({ max: PLANS_KEPT })

  constructor(
    private readonly config: Config,
    private readonly services: EngineServices,
    private readonly knobs: readonly Knob[],
  ) {}

  async score(run: MappedRun): Promise<Score> {
    const { knobs } = this
    let levels = knobs.map(() => 0)
    const { alarms: first, traces } = await this.check(run, levels)
    const only = [...new Set(first.map(({ detector }) => detector))].sort()
    // Quieting one kind can bring out another, which had been folded into it.
    for (let alarms = first; alarms.length > 0; alarms = (await this.check(run, levels, only)).alarms) {
      const movable = knobs.filter((_, index) => (levels[index] ?? 0) < TOP_LEVEL)
      const stubborn = alarms.filter((alarm) => !movable.some((knob) => governs(knob, alarm)))
      if (stubborn.length > 0) return { stubborn, traces }
      levels = await this.bisect(run, levels, alarms, only)
    }
    return { levels, stubborn: [], traces }
  }

  /** Raises each knob that governs one of these alarms, all in the same passes. */
  private async bisect(run: MappedRun, levels: Levels, alarms: readonly Finding[], only: string[]): Promise<number[]> {
    const ranges = this.knobs.map((knob, index) => {
      const loud = levels[index] ?? 0
      return { knob, loud, quiet: alarms.some((alarm) => governs(knob, alarm)) ? TOP_LEVEL : loud }
    })
    const middleOf = ({ loud, quiet }: (typeof ranges)[number]): number => Math.ceil((loud + quiet) / 2)
    while (ranges.some(({ loud, quiet }) => quiet - loud > 1)) {
      const left = (await this.check(run, ranges.map(middleOf), only)).alarms
      for (const range of ranges.filter(({ loud, quiet }) => quiet - loud > 1))
        range[left.some((alarm) => governs(range.knob, alarm)) ? 'loud' : 'quiet'] = middleOf(range)
    }
    return ranges.map(({ quiet }) => quiet)
  }

  private async check(
    run: MappedRun,
    levels: Levels,
    only?: readonly string[],
  ): Promise<{ alarms: Finding[]; traces: readonly TraceSummary[] }> {
    const key = JSON.stringify([levels, only])
    const plan = this.plans.get(key) ?? this.planAt(levels, only)
    this.plans.set(key, plan)
    const { findings, traces } = await checkRun(run, { plan, services: this.services })
    return { alarms: findings.filter(({ severity }) => severity !== 'info'), traces }
  }

  /** The config's own plan decides which detectors run where, and its overrides still win. */
  private planAt(levels: Levels, only: readonly string[] | undefined): DetectorPlan {
    const { plan: base, detectors: written, overrides } = this.config
    // Validating the options of all detectors would take longer than checking the run.
    const detectors = base.detectors.filter(({ name }) => only?.includes(name) ?? true)
    const names = detectors.map(({ name }) => name)
    const theirs = (sections: Settings): Settings => Object.fromEntries(names.map((name) => [name, sections[name]]))
    const tuned = createPlan({
      detectors,
      options: theirs(mergeSettings(written, settingsAt(this.knobs, levels))),
      overrides: overrides.map((override) => ({ ...override, detectors: theirs(override.detectors) })),
      only: names,
    })
    const narrowed = new Map<readonly PlannedDetector[], readonly PlannedDetector[]>()
    return {
      detectors,
      for(service, agent) {
        const running = base.for(service, agent)
        const isRunning = ({ detector }: PlannedDetector) => running.some((each) => each.detector === detector)
        const planned = narrowed.get(running) ?? tuned.for(service, agent).filter(isRunning)
        narrowed.set(running, planned)
        return planned
      },
    }
  }
}
