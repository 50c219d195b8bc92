import { z } from 'zod'
import type { Operation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import { excerpt } from '../../support/text.ts'
import type { Context, Processor } from '../detector.ts'
import { defineDetector } from '../detector.ts'
import type { Incident } from '../incident.ts'
import { faultOfEnding } from './endings.ts'

const optionsSchema = z.strictObject({
  min_output_limit: z
    .number()
    .int()
    .min(0)
    .default(32)
    .describe('An answer that is cut at a lower token limit is meant to be, as a label is.'),
})

const QUOTED_LENGTH = 300

function start(context: Context<z.output<typeof optionsSchema>>): Processor<void> {
  const { annotations, agent, options } = context
  let lastModel: Operation | undefined
  let judged: Step | undefined
  let standing: Incident | undefined

  function judge(end: Operation): void {
    const last = context.history.steps.at(-1)
    // A later model call still waits for its tools, as it does for an approval.
    if (!last || last === judged || last.first.traceId !== end.traceId || (last.model && last.model !== lastModel))
      return
    judged = last
    if (last.model?.output || last.model?.error || end.error) context.checked()
    const fault = faultOfEnding({ last, end, annotations, minOutputLimit: options.min_output_limit })
    if (!fault) return
    const { kind, message, confidence, quote } = fault
    standing = {
      kind,
      // The agent that called a sub-agent can make up for it.
      severity: agent.isDelegated ? 'info' : 'warning',
      confidence,
      onset: last.first,
      at: end,
      message,
      evidence: { ending: quote && excerpt(quote.slice(-QUOTED_LENGTH), QUOTED_LENGTH), step: last.index + 1 },
    }
    context.report(standing)
  }

  return {
    onOperation(operation) {
      if (operation.kind === 'model') lastModel = operation
      if (operation.kind === 'other' && operation.parentSpanId === '') judge(operation)
    },
    onStep(step) {
      if (!standing) return
      const isNewTurn =
        step.first.traceId !== standing.at.traceId && annotations.inputs(step).some(({ author }) => author === 'person')
      if (!isNewTurn) context.retract(standing)
      standing = undefined
    },
    onAgentEnd: ({ operation }) => judge(operation),
  }
}

export const completion = defineDetector({
  name: 'completion',
  description: 'A turn ends with no answer, with half of one, or in an error.',
  needs: "model outputs, and an agent's span or a root span that ends the turn",
  family: 'repetition',
  links: [{ follows: ['failed_call', 'no_progress', 'missing_facts', 'full_context'] }],
  kinds: {
    empty: {
      description: 'The last model call gives neither an answer nor a call.',
      advice: 'Treat an empty reply as a failure, and call the model again.',
    },
    truncated: {
      description: 'The answer was cut off at the token limit, and nothing continues it.',
      advice: 'Raise the limit on output tokens, or have the model go on when its finish reason is `length`.',
    },
    unkept_promise: {
      description: 'The last message leads up to an action, and the turn ends without it.',
      advice: 'When a reply has no call, ask the model whether it has finished before you end the turn.',
    },
    gave_up: {
      description: 'The harness stops the agent at work, and gives its own notice as the answer.',
      advice: 'Raise the limit on steps if the work was getting on, or have the model sum up what it has.',
    },
    crashed: {
      description: 'The run ends in an error, with no answer.',
      advice: 'Retry what is temporary, and tell the user when the agent cannot go on.',
    },
  },
  options: optionsSchema,
  tunables: [{ option: 'min_output_limit', kinds: ['truncated'], quietest: 1024 }],
  checks: [{ scope: 'agent', tier: 'text', start }],
})
