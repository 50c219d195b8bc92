import { contentSwitchOf } from '../../dialects/content-switch.ts'
import type { Operation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import type { Context } from '../detector.ts'
import type { LoopOptions } from './options.ts'
import type { TrackedStep } from './progress/tracked-step.ts'

const UNPAIRED =
  'The model asked for tools, but their results are neither in tool spans nor in its next input. Trace the tools, or map the messages with `mapping.rules`.'
const UNKNOWN_AUTHOR =
  "Messages between an agent's calls were taken for a person's, which starts the count of repeats afresh. If the harness writes them, list them in `annotations.harness_texts`."

/** Records for each trace whether its steps were understood well enough for a loop to have shown. */
export class LoopCoverage {
  /** Since the last call that was understood. */
  private unreadSteps = 0
  private doubtfulInputs = 0

  constructor(private readonly context: Context<LoopOptions>) {}

  /** An output counts at once, also if it is empty or its calls have yet to run. */
  observe(operation: Operation): void {
    if (operation.kind === 'model' && operation.output) this.context.checked()
  }

  note(step: Step, tracked: TrackedStep): void {
    const { context } = this
    if (tracked.calls.length > 0 && tracked.signature !== undefined) this.unreadSteps = 0
    if (tracked.signature !== undefined) context.checked()
    if (tracked.hasDoubtfulInput && ++this.doubtfulInputs >= context.options.repeats) context.skipped(UNKNOWN_AUTHOR)
    const reason = this.whyUnread(step, tracked)
    if (reason) context.skipped(reason, ++this.unreadSteps >= context.options.repeats ? 'unread' : 'no_data')
  }

  private whyUnread({ calls, model, previous, last }: Step, tracked: TrackedStep): string | undefined {
    if (calls.length > 0 && tracked.calls.length > 0 && tracked.signature === undefined)
      return `Tool arguments or results were not captured: ${contentSwitchOf(last.dialect)}.`
    if (model && !model.output && !model.error && calls.length === 0)
      return `A model's output was not captured: ${contentSwitchOf(model.dialect)}.`
    // Calls that end a turn may never run. Those that the model went on from did.
    const wentOn = model !== undefined && previous?.first.traceId === model.traceId && previous.calls.length > 0
    return wentOn && previous.calls.every(({ ran }) => !ran) && this.context.annotations.answer(previous) === undefined
      ? UNPAIRED
      : undefined
  }
}
