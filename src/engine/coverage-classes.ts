import { MultiMap } from '../support/multi-map.ts'
import type { Timeline } from './timeline.ts'

/**
 * The histories of a trace, in classes that were checked alike. One of each class says all that its summary needs, so
 * a trace with thousands of sub-agents is not gone through for every new span.
 */
export class CoverageClasses {
  private readonly members = new MultiMap<string, Timeline>()
  private readonly classes = new Map<Timeline, string>()
  private readonly changed: Set<Timeline>

  constructor(
    private readonly traceId: string,
    timelines: Iterable<Timeline>,
  ) {
    this.changed = new Set(timelines)
  }

  touch(timeline: Timeline): void {
    if (this.classes.has(timeline) || timeline.holds(this.traceId)) this.changed.add(timeline)
  }

  oneOfEach(): Timeline[] {
    for (const timeline of this.changed) this.classify(timeline)
    this.changed.clear()
    return Array.from(this.members.entries(), ([, [first]]) => first as Timeline)
  }

  private classify(timeline: Timeline): void {
    const before = this.classes.get(timeline)
    if (before !== undefined) this.members.delete(before, timeline)
    this.classes.delete(timeline)
    if (!timeline.holds(this.traceId)) return
    const states = timeline.runners.map((runner) => {
      const { checked, reported, skipped } = runner.coverageOf(this.traceId) ?? {}
      return [runner.detector.name, checked, reported, skipped]
    })
    const key = JSON.stringify([timeline.modelsAreBehindOn(this.traceId), states])
    this.classes.set(timeline, key)
    this.members.add(key, timeline)
  }
}
