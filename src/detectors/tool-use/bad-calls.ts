import type { AnnotatedCall } from '../../annotations/call.ts'
import { changesThings } from '../../annotations/effect.ts'
import type { Annotations } from '../../annotations/index.ts'
import { rejectionOf } from '../../annotations/rejection.ts'
import type { Step } from '../../history/step.ts'
import type { Caches } from '../../support/caches.ts'
import { isObject, parseJson } from '../../support/json/values.ts'
import { excerpt } from '../../support/text.ts'
import { violationOf } from './schema.ts'
import type { Slip } from './slips.ts'

const MAX_ARGUMENTS_LENGTH = 200_000
const QUOTED_LENGTH = 300
const MAX_NAMED_TOOLS = 30

/** A call to a tool that does not exist, or with arguments that its tool cannot take. */
export function slipOfCall(
  call: AnnotatedCall,
  step: Step,
  { annotations, caches }: { annotations: Annotations; caches: Caches },
): Slip | undefined {
  const { name: tool, outcome } = call
  // A call that worked can be a slip only if it changed something.
  if (outcome === 'succeeded' && !call.isEmpty && !changesThings(call.effect)) return undefined
  const offered = annotations.tools(step)
  const rejection = rejectionOf(call)
  const slip = (kind: Slip['kind'], weight: Slip['weight'], what: string): Slip => ({
    kind,
    tool,
    step,
    what,
    weight,
    evidence: {
      arguments: excerpt(call.arguments ?? '', QUOTED_LENGTH),
      result: call.content && excerpt(call.content.text, QUOTED_LENGTH),
      offered: kind === 'unknown_tool' && offered.size > 0 ? [...offered.keys()].slice(0, MAX_NAMED_TOOLS) : undefined,
    },
  })
  // Tools may be loaded on demand, so one that is missing from the list is unknown only if the error names it.
  const isMissing =
    offered.size > 0 &&
    !offered.has(tool) &&
    outcome === 'failed' &&
    rejection !== 'arguments' &&
    call.content?.text.includes(tool)
  if (isMissing || (rejection === 'tool' && !offered.has(tool)))
    return slip('unknown_tool', 'certain', `it called ${tool}, which it was not offered`)

  const given = argumentsOf(call, step)
  if (given === 'cut')
    return slip('bad_arguments', 'certain', `the arguments of ${tool} were cut off at the token limit`)
  const schema = offered.get(tool)?.schema
  const violation = schema && given && violationOf(schema, given, caches)
  if (outcome === 'succeeded')
    // Frameworks convert types, so only what is absent cannot have been made good.
    return violation?.isMissing && !call.isEmpty
      ? slip('bad_arguments', 'harmful', `${tool} went ahead though ${violation.text}`)
      : undefined
  if (violation && outcome === 'failed')
    return slip('bad_arguments', 'certain', `${tool} failed, and ${violation.text}`)
  return rejection === 'arguments' ? slip('bad_arguments', 'doubtful', `${tool} turned its arguments away`) : undefined
}

/** As the model wrote them. A span may show them wrapped, or shortened. */
function argumentsOf({ arguments: given, isWritten }: AnnotatedCall, { model }: Step): object | 'cut' | undefined {
  if (!model?.output || isWritten || model.gaps || given === undefined || given.length > MAX_ARGUMENTS_LENGTH)
    return undefined
  const value = parseJson(given)
  if (isObject(value)) return value
  return value === undefined && model.finishReason === 'length' ? 'cut' : undefined
}
