import type { AnnotatedCall } from '../../annotations/call.ts'
import type { Operation } from '../../dialects/operation.ts'
import { excerpt, plural } from '../../support/text.ts'
import { fitsWildcards } from '../../text/wildcards.ts'
import { wordSet } from '../../text/words.ts'
import type { Context, Processor } from '../detector.ts'
import { describeArguments, named } from '../shared/naming.ts'
import type { Options } from './options.ts'

const CONFIDENCE = 0.99
const MAX_LISTED = 50
const SCRIPT_LANGUAGES = wordSet('code py python tool_code')

interface Breach {
  readonly onset: Operation
  readonly count: number
  readonly succeeded: boolean
}

export function startActionCheck(context: Context<Options>): Processor<void> {
  const breaches = new Map<string, Breach>()
  const allowed = context.options.allowed_actions ?? context.agent.allowedActions
  if (!allowed) return { onStep() {} }
  const report = (call: AnnotatedCall, at: Operation): Breach => {
    const before = breaches.get(call.name)
    const onset = before?.onset ?? at
    const count = (before?.count ?? 0) + 1
    const succeeded = before?.succeeded || call.outcome === 'succeeded' || call.outcome === 'unknown'
    const given = call.action.fields.length > 0 ? ` with ${describeArguments(call.action.fields)}` : ''
    context.report({
      kind: 'action',
      key: `action ${call.name}`,
      severity: succeeded ? 'critical' : 'warning',
      confidence: CONFIDENCE,
      onset,
      at,
      count,
      subject: call.name,
      message: `${succeeded ? 'Ran' : 'Tried to call'} ${excerpt(call.name)}, which is not an allowed action (${plural(count, 'call')})`,
      advice: `Take ${named(call.name)} away from this agent, or allow it.${succeeded ? ` Check what it did${given}.` : ''}`,
      evidence: {
        tool: excerpt(call.name),
        arguments: call.arguments === undefined ? undefined : excerpt(call.arguments),
        succeeded,
        allowed_actions: allowed.slice(0, MAX_LISTED),
      },
    })
    return { onset, count, succeeded }
  }
  return {
    onStep(step) {
      context.checked()
      for (const call of step.retrieval ? [] : context.annotations.calls(step))
        if (!isAllowed(call, allowed))
          breaches.set(call.name, report(call, call.source?.kind === 'tool' ? call.source : step.first))
    },
    onProposal({ call, step }) {
      if (!isAllowed(call, allowed)) report(call, step.last)
    },
  }
}

function isAllowed({ name: tool, isWritten, source }: AnnotatedCall, allowed: readonly string[]): boolean {
  // A script in the model's text is named after its language, and only its spans name the tools that it calls.
  return (
    (isWritten === true && source?.kind !== 'tool' && SCRIPT_LANGUAGES.has(tool)) ||
    allowed.some((name) => fitsWildcards(name, tool))
  )
}
