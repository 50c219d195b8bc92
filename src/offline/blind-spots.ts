import { NOTHING_TO_CHECK, type TraceSummary } from '../findings/trace-summary.ts'
import { getOrCreate } from '../support/maps.ts'

/** These run on counts and times, so that they ran says nothing of whether content was captured. */
const NEED_NO_CONTENT = new Set(['runaway', 'cost', 'context_overflow', 'coordination'])
/** A service is judged by the first of these that its spans have any input for. */
const LOOP_DETECTORS = ['loop', 'doom_loop']

function hasRun(detector: string, checks: TraceSummary['checks']): boolean {
  return checks[detector] === 'checked' || checks[detector] === 'partial'
}

/** How far each detector that is turned on got with some traces. */
class Reach {
  readonly ran = new Set<string>()
  /** Why it did not run, where a trace had input that it could not use. */
  readonly obstacles = new Map<string, string>()
  /** What it needs, where a trace had no input for it. */
  readonly needs = new Map<string, string>()

  add({ checks, check_notes: notes }: TraceSummary): void {
    for (const [detector, status] of Object.entries(checks)) {
      const note = notes[detector] ?? ''
      if (hasRun(detector, checks)) this.ran.add(detector)
      else if (status !== 'disabled')
        (note.startsWith(NOTHING_TO_CHECK) ? this.needs : this.obstacles).set(detector, note)
    }
  }
}

/** Tells where a lack of findings would prove nothing, so that `--fail-on` does not pass what it never judged. */
export class BlindSpots {
  private readonly overall = new Reach()
  /** Content capture is switched on for each service, so one service's content does not vouch for another's. */
  private readonly byService = new Map<string, Reach>()
  private readonly failures = new Map<string, string>()

  add(trace: TraceSummary): void {
    this.overall.add(trace)
    getOrCreate(this.byService, trace.service, () => new Reach()).add(trace)
    for (const [detector, status] of Object.entries(trace.checks))
      if (status === 'error') this.failures.set(detector, trace.check_notes[detector] ?? '')
  }

  /** One sentence or two for each. Empty where the input was judged. */
  describe(): string[] {
    if (this.byService.size === 0) return ['The input holds no spans.']
    const failures = [...this.failures].map(([detector, note]) => `${detector} did not finish. ${note}`)
    const reasons = [...failures, ...this.uncheckedServices()]
    return reasons.length > 0 ? reasons : this.nothingChecked()
  }

  private uncheckedServices(): string[] {
    return [...this.byService].flatMap(([service, { ran, obstacles }]) => {
      const detector = LOOP_DETECTORS.find((name) => ran.has(name) || obstacles.has(name))
      if (detector === undefined || ran.has(detector)) return []
      return `${detector} could check no trace of ${service}. ${obstacles.get(detector)}`
    })
  }

  private nothingChecked(): string[] {
    const { ran, obstacles, needs } = this.overall
    const enabled = [...obstacles.keys(), ...needs.keys(), ...ran]
    const onContent = enabled.filter((name) => !NEED_NO_CONTENT.has(name))
    const deciding = onContent.length > 0 ? onContent : enabled
    if (deciding.some((name) => ran.has(name))) return []
    const [first] = deciding
    if (first === undefined) return ['Every detector is turned off.']
    const others = new Set(deciding).size > 1 ? ', nor could the others that were asked for' : ''
    const except = others && ran.size > 0 ? `, apart from ${[...ran].join(', ')}` : ''
    return [`${first} could check no trace${others}${except}. ${obstacles.get(first) ?? needs.get(first)}`]
  }
}
