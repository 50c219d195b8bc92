import type { ToolOperation } from '../dialects/operation.ts'
import type { ToolCall } from '../history/step.ts'
import { mapDefined } from '../support/arrays.ts'
import type { Caches } from '../support/caches.ts'
import { digest } from '../support/hash.ts'
import { toMs } from '../support/time.ts'
import type { Leaf } from '../text/leaves.ts'
import { keyWords } from '../text/leaves.ts'
import { isNoiseKey, stableReceipt } from '../text/volatile.ts'
import { nameWords } from '../text/words.ts'
import type { Action } from './action.ts'
import { readAction } from './action.ts'
import { asksToWait, changesThings, commandOf, isQueryKey, statedEffectOf, useOfName } from './effect.ts'
import { withoutHarnessText, withoutVouchedText } from './harness.ts'
import type { Report } from './outcome.ts'
import { acknowledges, isShort, reportOf } from './outcome.ts'
import { wasGated } from './refusal.ts'
import type { Content } from './result.ts'
import { contentOf, openEnvelope, withoutEcho } from './result.ts'
import type { AnnotationSettings } from './settings.ts'
import { toolsIn } from './tool-definitions.ts'
import type { ToolUse } from './tool-use.ts'
import { MAY_MAKE } from './vocabulary.ts'

/** A tool call with what it means. */
export interface AnnotatedCall extends ToolCall, ToolUse, Report {
  readonly action: Action
  /** Whether it asks for time to pass, whatever else it does. */
  readonly waits: boolean
  /** Its result, or else its error's message, without envelope, echo or the harness's notes. */
  readonly content: Content | undefined
  /** The sender cut its result short, or gave only the size. What is missing may differ. */
  readonly isCut: boolean
  /** Equal for the same action with the same result. Undefined is unknown, and equal to nothing. */
  readonly signature: string | undefined
}

const NOT_KNOWN = { isEmpty: false, isPending: false, retryMayHelp: undefined }
const CURSOR_KEY =
  /^(?:(?:next |start |end |page )?cursor|next(?: page)?(?: token)?|(?:page|continuation) token|after)$/
/** A shorter result ("in stock", "0 rows") is the same for many questions. */
const MIN_TELLING_LENGTH = 60
const MIN_WAIT_MS = 1900
const WAIT_TOLERANCE = 0.05

export function annotateCall(
  call: ToolCall,
  definitions: string | undefined,
  settings: AnnotationSettings,
  caches: Caches,
): AnnotatedCall {
  const { id, name, result, error, ran, isWritten, source } = call
  const span = source?.kind === 'tool' ? source : undefined
  const hints = span?.hints ?? (definitions === undefined ? undefined : toolsIn(definitions, caches).get(name)?.hints)
  const stated = statedEffectOf(name, hints, settings)
  const { action, use } = readAction(name, call.arguments, stated, caches)
  const shown = error ? result || error.message : result
  const outer = shown === undefined ? undefined : ownTextOf(shown, settings)
  const envelope = outer === undefined ? undefined : openEnvelope(outer)
  const text = envelope ? ownTextOf(envelope.text, settings) : outer
  const read = text === undefined ? undefined : contentOf(withoutEcho(text, commandOf(action.fields)), caches)
  const report = reportOn(call, read, envelope?.isError === true, use)
  const confirms = read && report.outcome === 'succeeded' && isReceipt(name, use, read.leaves, caches)
  const content = confirms ? { ...read, key: digest(stableReceipt(read.leaves, nameWords(name).at(-1), caches)) } : read
  // The type of an error, or the size of a result, makes two the same only if the calls are the same too.
  const ending =
    content?.key ?? error?.type ?? (span?.resultBytes === undefined ? undefined : `${span.resultBytes} bytes`)
  // Every field is named, so that all calls share one hidden class.
  return {
    id,
    name,
    arguments: call.arguments,
    result,
    error,
    ran,
    isWritten,
    source,
    action,
    effect: use.effect,
    purpose: use.purpose,
    waits: asksToWait(use.effect, action.fields) || (span !== undefined && lastsAsAsked(span, action)),
    outcome: report.outcome,
    isEmpty: report.isEmpty,
    isPending: report.isPending,
    retryMayHelp: report.retryMayHelp,
    content,
    isCut:
      !error &&
      span !== undefined &&
      (result === undefined ? span.resultBytes !== undefined : span.gaps?.includes('truncated') === true),
    signature:
      (content && pageSignatureOf(name, action, content.leaves, caches)) ??
      (action.key && ending && action.key + ending),
  }
}

/** Where all of a result looks like a note, such as a line of a system's log, it is the result. */
function ownTextOf(result: string, settings: AnnotationSettings): string {
  return withoutHarnessText(result, settings) || withoutVouchedText(result, settings).trim()
}

/** A tool of any name is a wait if its one argument is the number of seconds or milliseconds that it took. */
function lastsAsAsked({ startNs, endNs }: ToolOperation, { fields }: Action): boolean {
  const tookMs = toMs(endNs - startNs)
  if (fields.length !== 1 || tookMs < MIN_WAIT_MS) return false
  const asked = Number(fields[0]?.text)
  return [asked, 1000 * asked].some((ms) => Math.abs(tookMs - ms) <= WAIT_TOLERANCE * ms)
}

function reportOn(
  { ran, error, source }: ToolCall,
  content: Content | undefined,
  isErrorEnvelope: boolean,
  { purpose }: ToolUse,
): Report {
  if ((source?.kind === 'tool' && source.isRefused) || wasGated({ content }))
    return { ...NOT_KNOWN, outcome: 'refused', retryMayHelp: false }
  if (!ran) return { ...NOT_KNOWN, outcome: 'never_ran' }
  if (!content && !error) return { ...NOT_KNOWN, outcome: 'unknown' }
  return reportOf(content?.leaves ?? [], error !== undefined || isErrorEnvelope, purpose)
}

/** Whether the result confirms a write, so that an id in it is of the thing made and no news. */
function isReceipt(tool: string, { effect }: ToolUse, result: readonly Leaf[], caches: Caches): boolean {
  if (changesThings(effect) || (effect === 'unknown' && acknowledges(result))) return true
  const [verb = '', ...rest] = nameWords(tool)
  if (!MAY_MAKE.has(verb) || rest.length === 0 || !isShort(result)) return false
  return !rest.includes('next') && useOfName(rest.join(' '), caches).purpose !== 'lookup'
}

export function isCursor({ key }: Leaf): boolean {
  return CURSOR_KEY.test(keyWords(key))
}

/** A page is the same under any cursor. Its ids are what tells it from the next, so they count here. */
function pageSignatureOf(
  tool: string,
  { fields }: Action,
  result: readonly Leaf[],
  caches: Caches,
): string | undefined {
  if (!fields.some(isCursor) || !result.some(isCursor)) return undefined
  const linesOf = (leaves: readonly Leaf[]): string[] =>
    mapDefined(leaves, (leaf) =>
      isCursor(leaf) || isNoiseKey(leaf.key, caches) ? undefined : `${leaf.path} ${leaf.text}`,
    )
  // A scan may pass many empty pages.
  return hasItems(result) ? digest([tool, ...linesOf(fields), ...linesOf(result)].join('\n')) : undefined
}

/** Whether getting this result again means something: it is long, or a list of hits for a query. */
export function isTelling({ content, action }: AnnotatedCall): boolean {
  if (!content || content.text.length >= MIN_TELLING_LENGTH) return content !== undefined
  return action.fields.some(({ key }) => isQueryKey(key)) && hasItems(content.leaves)
}

function hasItems(leaves: readonly Leaf[]): boolean {
  return leaves.some(({ path }) => /\.0(?:\.|$)/.test(path))
}

/** It failed or was refused, and not merely because a look-up found nothing. */
export function wentWrong({ outcome, isEmpty }: AnnotatedCall): boolean {
  return (outcome === 'failed' || outcome === 'refused') && !isEmpty
}
