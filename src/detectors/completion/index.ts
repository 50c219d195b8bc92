import type { Operation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import { mapDefined } from '../../support/arrays.ts'
import { nameOfLanguage } from '../../text/language.ts'
import type { Context, Processor } from '../detector.ts'
import { defineDetector } from '../detector.ts'
import type { Incident } from '../incident.ts'
import { toHundredths } from '../shared/logistic.ts'
import { claimAgainstFailure } from './claimed-calls.ts'
import { Disputes } from './disputes.ts'
import { faultOfEnding } from './endings.ts'
import { claimAgainstChecks } from './failed-checks.ts'
import type { Fault } from './fault.ts'
import { gaveUp, unkeptPromise } from './last-words.ts'
import { claimWithoutCall } from './missing-calls.ts'
import type { CompletionOptions } from './options.ts'
import { optionsSchema } from './options.ts'
import type { Turn } from './turn.ts'
import { admitsFailure, startsTurn, turnOf } from './turn.ts'

const MIN_CONFIDENCE = 0.3

function falseSuccesses(turn: Turn): (Fault | undefined)[] {
  return admitsFailure(turn.said) ? [] : [claimAgainstChecks(turn), claimAgainstFailure(turn), claimWithoutCall(turn)]
}

function surestOf(faults: readonly (Fault | undefined)[]): Fault | undefined {
  return mapDefined(faults, (fault) => (fault && fault.confidence >= MIN_CONFIDENCE ? fault : undefined)).sort(
    (a, b) => b.confidence - a.confidence,
  )[0]
}

function start(context: Context<CompletionOptions>): Processor<void> {
  const { annotations, agent, options } = context
  const disputes = new Disputes(context)
  let steps: Step[] = []
  let lastModel: Operation | undefined
  let judged: Step | undefined
  let standing: Incident | undefined

  function report(fault: Fault, last: Step, at: Operation): Incident {
    const confidence = toHundredths(fault.confidence)
    // The agent that called a sub-agent can make up for its ending, but cannot know that its claim is false.
    const isMinor = confidence < options.min_confidence || (agent.isDelegated && fault.kind !== 'false_success')
    const evidence = { ...fault.evidence, step: last.index + 1 }
    const incident: Incident = {
      ...fault,
      severity: isMinor ? 'info' : 'warning',
      confidence,
      onset: last.first,
      at,
      evidence,
    }
    context.report(incident)
    return incident
  }

  function readTurn(last: Step): Turn {
    const turn = turnOf(steps, last, annotations)
    const language = turn.unreadLanguage && nameOfLanguage(turn.unreadLanguage)
    if (language)
      context.skipped(`What an answer claims or promises is not read in ${language}. Only its form was checked.`)
    return turn
  }

  function judge(end: Operation): void {
    const last = steps.at(-1)
    // A later model call still waits for its tools, as it does for an approval.
    if (!last || last === judged || last.first.traceId !== end.traceId || (last.model && last.model !== lastModel))
      return
    judged = last
    if (last.model?.output || last.model?.error || end.error) context.checked()
    let fault = faultOfEnding({ last, end, annotations, minOutputLimit: options.min_output_limit })
    if (!fault && !end.error) {
      const turn = readTurn(last)
      fault = surestOf([...falseSuccesses(turn), unkeptPromise(turn, end.parentSpanId === ''), gaveUp(turn)])
    }
    standing = fault && report(fault, last, end)
  }

  return {
    onOperation(operation) {
      if (operation.kind === 'model') lastModel = operation
      if (operation.kind === 'other' && operation.parentSpanId === '') judge(operation)
    },
    onStep(step) {
      const isNewTurn = startsTurn(step, annotations)
      const staysTrue = standing?.kind === 'false_success' || step.first.traceId !== standing?.at.traceId
      if (standing && !(isNewTurn && staysTrue)) context.retract(standing)
      standing = undefined
      if (isNewTurn) {
        // A person's reply ends the turn too, and shows that the claim reached them.
        const last = steps.at(-1)
        const fault = last && last !== judged && last.calls.length === 0 && surestOf(falseSuccesses(readTurn(last)))
        if (fault) report(fault, last, step.first)
        disputes.add(step)
        steps = []
      }
      steps.push(step)
    },
    onAgentEnd: ({ operation }) => judge(operation),
  }
}

export const completion = defineDetector({
  name: 'completion',
  description:
    'A turn ends on a false "done", a promise, half an answer, none or an error, or the person is not helped.',
  needs: "model outputs, and an agent's span or a root span that ends the turn",
  family: 'repetition',
  links: [{ follows: ['failed_call', 'no_progress', 'missing_facts', 'full_context'] }],
  kinds: {
    false_success: {
      description: 'The answer says that something was done or passed, and its call failed, or no call did it.',
      advice: 'Check the outcome in code before the answer goes out.',
    },
    empty: {
      description: 'The last model call gives neither an answer nor a call.',
      advice: 'Treat an empty reply as a failure, and call the model again.',
    },
    truncated: {
      description: 'The answer was cut off, and nothing continues it.',
      advice: 'Raise the limit on output tokens, or have the model go on when its finish reason is `length`.',
    },
    unkept_promise: {
      description: 'The last message announces an action, and the turn ends without it.',
      advice: 'When a reply has no call, ask the model whether it has finished before you end the turn.',
    },
    gave_up: {
      description: "The agent says that it could not do the task, or the answer is a harness's notice or a raw error.",
      advice: 'See whether it lacked a tool, a permission or steps, and give it that.',
    },
    crashed: {
      description: 'The run ends in an error, with no answer.',
      advice: 'Retry what is temporary, and tell the user when the agent cannot go on.',
    },
    disputed: {
      description: 'The person says more than once that they are not being helped.',
      advice: 'Hand this conversation to a person, and read what they first asked for.',
    },
  },
  options: optionsSchema,
  tunables: [
    { option: 'min_confidence', quietest: 0.95 },
    { option: 'complaints', kinds: ['disputed'], quietest: 6 },
    { option: 'min_output_limit', kinds: ['truncated'], quietest: 1024 },
  ],
  checks: [{ scope: 'agent', tier: 'text', start }],
})
