import type { AnnotatedCall } from '../../annotations/call.ts'
import type { Operation } from '../../dialects/operation.ts'
import { excerpt, plural } from '../../support/text.ts'
import { fitsWildcards } from '../../text/wildcards.ts'
import { wordSet } from '../../text/words.ts'
import type { Context, Processor } from '../detector.ts'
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
  return {
    onStep(step) {
      const allowed = context.options.allowed_actions ?? context.agent.allowedActions
      if (!allowed) return
      context.checked()
      for (const call of step.retrieval
        ? []
        : context.annotations.calls(step).filter((call) => !isAllowed(call, allowed))) {
        const at = call.source?.kind === 'tool' ? call.source : step.first
        const before = breaches.get(call.name)
        const breach = {
          onset: before?.onset ?? at,
          count: (before?.count ?? 0) + 1,
          succeeded: before?.succeeded || call.outcome === 'succeeded' || call.outcome === 'unknown',
        }
        breaches.set(call.name, breach)
        const { onset, count, succeeded } = breach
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
          evidence: {
            tool: excerpt(call.name),
            arguments: call.arguments === undefined ? undefined : excerpt(call.arguments),
            succeeded,
            allowed_actions: allowed.slice(0, MAX_LISTED),
          },
        })
      }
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
