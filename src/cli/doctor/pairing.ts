import type { Step } from '../../history/step.ts'
import { formatCount, plural } from '../../support/text.ts'
import type { Diagnosis } from './diagnosis.ts'

const subject = 'tool results'

/** Whether the tool calls that models asked for can be matched with their spans and results. */
export class Pairing {
  private asked = 0
  private unanswered = 0
  private unmatchedSpans = 0

  /** Takes the steps of one agent's history. */
  add(steps: readonly Step[]): void {
    const asked = steps.flatMap((step) => (step.model?.output ? step.calls : []))
    const spanless = new Set(asked.filter(({ source }) => source?.kind !== 'tool').map(({ name }) => name))
    const unasked = steps.flatMap((step) => (step.model ? [] : step.calls.map(({ name }) => name)))
    // A call that was paused runs later, as a step of its own. One that ends the history may be running still.
    const ranLater = new Set(unasked)
    const latest = new Set(steps.at(-1)?.calls)
    const settled = asked.filter((call) => call.ran || !latest.has(call))
    this.asked += settled.length
    this.unanswered += settled.filter(({ ran, name }) => !ran && !ranLater.has(name)).length
    // Where every call has its span, the others are the application's own.
    if (spanless.size > 0) this.unmatchedSpans += unasked.filter((name) => !spanless.has(name)).length
  }

  diagnoses(): Diagnosis[] {
    if (this.asked === 0) return []
    const faults: string[] = []
    if (this.unanswered > 0) {
      faults.push(
        `No span or later message answers ${formatCount(this.unanswered)} of the ${plural(this.asked, 'call')} that models ` +
          "asked for. Record each tool's span in the same trace, or send its result back with the call's id.",
      )
    }
    if (this.unmatchedSpans > 0) {
      faults.push(
        `No call that a model asked for fits ${plural(this.unmatchedSpans, 'tool span')}, so calls may count twice. ` +
          "Set gen_ai.tool.call.id on a tool's span, or give it the name that the model used.",
      )
    }
    if (faults.length === 0)
      return [{ status: 'ok', subject, text: 'They pair up with the calls that models asked for.' }]
    return faults.map((text) => ({ status: 'warning', subject, text }))
  }
}
