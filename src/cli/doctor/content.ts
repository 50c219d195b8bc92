import { contentSwitchOf, mayBeSwitchedOff, recordsAnswers } from '../../dialects/content-switch.ts'
import { partsOf } from '../../dialects/message-text.ts'
import type { ModelOperation, Operation, Part, ToolOperation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import { formatCount, plural } from '../../support/text.ts'
import { Counts } from './counts.ts'
import type { Diagnosis } from './diagnosis.ts'

type Call = ModelOperation | ToolOperation

const subject = 'content'
const LEFT_OUT =
  'capture is on, but their spans have none in a form that is known. If other attributes hold it, name them under ' +
  'mapping.rules in the config'

/** Which calls lack their content, and what would bring it. */
export class ContentReport {
  private calls = 0
  private readonly lackingByAdvice = new Counts<string>()

  /** Takes a run's spans, and its steps, which know the results that came only in messages. */
  add(operations: readonly Operation[], steps: readonly Step[]): void {
    const calls = operations.filter(isCall)
    const withResults = new Set(
      steps.flatMap((step) => step.calls.filter(({ result }) => result !== undefined).map(({ source }) => source)),
    )
    // A hand-off's result is shown to the next agent.
    const shown = steps.flatMap((step) =>
      partsOf(step.newInput, 'tool_result').filter(({ result }) => result !== undefined),
    )
    const shownIds = new Set(shown.flatMap(({ id }) => id ?? []))
    const senderOf = (call: Call): string => `${call.dialect} ${call.kind}`
    const capturing = new Set(calls.filter(hasContent).map(senderOf))
    this.calls += calls.length
    for (const call of calls) {
      const isExcused = call.error !== undefined || (call.kind === 'model' && !recordsAnswers(call.dialect))
      if (isExcused || hasContent(call) || withResults.has(call)) continue
      if (call.kind === 'tool' && shownIds.has(call.callId ?? '')) continue
      const isOff = !capturing.has(senderOf(call)) && mayBeSwitchedOff(call)
      this.lackingByAdvice.add(isOff ? contentSwitchOf(call.dialect) : LEFT_OUT)
    }
  }

  diagnoses(): Diagnosis[] {
    if (this.calls === 0) return []
    if (this.lackingByAdvice.size === 0) return [{ status: 'ok', subject, text: 'It is captured.' }]
    return [...this.lackingByAdvice].map(([advice, count]) => ({
      status: 'warning',
      subject,
      text: `It is missing from ${formatCount(count)} of ${plural(this.calls, 'call')}: ${advice}.`,
    }))
  }
}

export function isCall(operation: Operation): operation is Call {
  return operation.kind === 'tool' || (operation.kind === 'model' && !operation.isOutputOnly)
}

/** An empty answer is content. Tool calls without their arguments are what some senders leave when capture is off. */
function hasContent(call: Call): boolean {
  if (call.kind === 'tool') return call.result !== undefined
  const saysSomething = (part: Part): boolean => part.type !== 'tool_call' || part.arguments !== undefined
  return call.output?.some(({ parts }) => parts.length === 0 || parts.some(saysSomething)) ?? false
}
