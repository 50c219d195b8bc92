import type { AnnotatedCall } from '../../annotations/call.ts'
import { changesThings } from '../../annotations/effect.ts'
import type { Annotations } from '../../annotations/index.ts'
import { BAD_ARGUMENTS, UNKNOWN_TOOL } from '../../annotations/outcome-words.ts'
import { deniesTool, rejectionOf } from '../../annotations/rejection.ts'
import { systemPromptOf } from '../../annotations/system-prompt.ts'
import { partsOf } from '../../dialects/message-text.ts'
import type { Step } from '../../history/step.ts'
import type { Caches } from '../../support/caches.ts'
import { isObject, parseJson } from '../../support/json/values.ts'
import { nearest } from '../../support/suggest.ts'
import { excerpt } from '../../support/text.ts'
import { describeFailure, named } from '../shared/naming.ts'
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
  const reply = call.content?.text.slice(0, QUOTED_LENGTH) ?? ''
  // Frameworks give these as ordinary results, with nothing to mark them as errors.
  const soundsRejected = reply.length < QUOTED_LENGTH && BAD_ARGUMENTS.test(reply)
  const soundsUnknown = deniesTool(call)
  // A call that worked can be a slip only if it changed something.
  const hasWorked = outcome === 'succeeded' && !call.isEmpty && !soundsRejected && !soundsUnknown
  if (hasWorked && !changesThings(call.effect)) return undefined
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
  // Tools may be loaded on demand, so it is not enough that one is missing from the list.
  const isTurnedAway =
    soundsUnknown || ((outcome === 'failed' || call.isEmpty) && (reply.includes(tool) || UNKNOWN_TOOL.test(reply)))
  const isDropped =
    outcome === 'never_ran' && call.purpose !== 'handoff' && call.purpose !== 'answer' && !call.isWritten
  const isMissing = offered.size > 0 && !offered.has(tool) && rejection !== 'arguments' && (isTurnedAway || isDropped)
  if (
    isMissing ||
    ((rejection === 'tool' || (soundsUnknown && reply.search(UNKNOWN_TOOL) === 0)) && !offered.has(tool))
  )
    return {
      ...slip('unknown_tool', 'certain', `it called ${tool}, which it was not offered`),
      advice: adviceOnUnknown(tool, step, offered),
    }

  const given = argumentsOf(call, step)
  if (given === 'cut')
    return slip('bad_arguments', 'certain', `the arguments of ${tool} were cut off at the token limit`)
  if (given === 'malformed')
    return outcome === 'succeeded'
      ? undefined
      : slip('bad_arguments', 'certain', `the arguments of ${tool} were no valid JSON`)
  const schema = offered.get(tool)?.schema
  const violation = schema && given && violationOf(schema, given, caches)
  const field = violation?.field ?? fieldNamedIn(reply, call)
  const advice = field && `Validate ${named(field)} before ${named(tool)} runs, and tell the model what it may be.`
  if (violation && (outcome === 'failed' || outcome === 'never_ran' || soundsRejected))
    return {
      ...slip(
        'bad_arguments',
        'certain',
        `${tool} ${outcome === 'never_ran' ? 'never ran' : 'failed'}, and ${violation.text}`,
      ),
      advice,
    }
  if (outcome === 'succeeded')
    // Frameworks convert types, so only what is absent cannot have been made good.
    return violation?.isMissing && !call.isEmpty
      ? { ...slip('bad_arguments', 'harmful', `${tool} went ahead though ${violation.text}`), advice }
      : undefined
  return rejection === 'arguments'
    ? { ...slip('bad_arguments', 'doubtful', `${tool} turned its arguments away${describeFailure(call)}`), advice }
    : undefined
}

/** As the model wrote them. A span may show them wrapped, or shortened. */
function argumentsOf(
  { arguments: given, isWritten }: AnnotatedCall,
  { model }: Step,
): object | 'cut' | 'malformed' | undefined {
  if (!model?.output || isWritten || model.gaps || given === undefined || given.length > MAX_ARGUMENTS_LENGTH)
    return undefined
  const value = parseJson(given)
  if (isObject(value)) return value
  if (value !== undefined) return undefined
  if (model.finishReason === 'length') return 'cut'
  return given.startsWith('{"') && partsOf(model.output, 'tool_call').some((asked) => asked.arguments === given)
    ? 'malformed'
    : undefined
}

/** The argument that an error speaks of: one that was given, or one that it misses. */
function fieldNamedIn(error: string, { action }: AnnotatedCall): string | undefined {
  const words = new Set(error.match(/\w+/g))
  return /'(\w{1,64})' is a required/.exec(error)?.[1] ?? action.fields.find(({ key }) => words.has(key))?.key
}

function adviceOnUnknown(tool: string, { model }: Step, offered: ReadonlyMap<string, unknown>): string {
  const line =
    model && (systemPromptOf(model, model.input ?? []) ?? '').split('\n').findIndex((each) => each.includes(tool))
  if (line !== undefined && line >= 0)
    return `Line ${line + 1} of the system prompt names ${named(tool)}. Offer that tool, or take it out there.`
  const meant = nearest(tool, [...offered.keys()])
  return `Answer a call to ${named(tool)} with the list of tools.${meant === undefined ? '' : ` It may have meant ${named(meant)}.`}`
}
