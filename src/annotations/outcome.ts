import type { Leaf } from '../text/leaves.ts'
import { DONE, FAILED, NO_EFFECT, NOT_FOUND, NOTHING, PENDING, PERMANENT, REFUSED, TRANSIENT } from './outcome-words.ts'
import type { Purpose } from './tool-use.ts'

/** `refused`: a person or a policy stopped it. `unknown`: it ran, and its result was not captured. */
export type Outcome = 'succeeded' | 'failed' | 'refused' | 'never_ran' | 'unknown'

/** What a result says of its call. */
export interface Report {
  readonly outcome: Outcome
  /** A look-up found nothing, whether or not its tool takes that for a failure. */
  readonly isEmpty: boolean
  /** The work that it asks about is still going on. */
  readonly isPending: boolean
  /** Of a failure: whether trying again can mend it. Undefined where nothing tells. */
  readonly retryMayHelp: boolean | undefined
}

/** A result says how it went at its start. Further in, the same words are content. */
const HEAD_LENGTH = 160
const DOCUMENT_LENGTH = 400
const EMPTY = /^(?:|\[\]|\{\}|null|none|0)$/i
const FINAL_STATUS = /^(?:failed|denied|refused)$/
const TELLING_PATH = /^\.(?:status|state|message|error|output|stderr)(?:\.(?:message|code))?$/
const EXIT_PATH = /^\.(?:exit_?(?:code|status)|return_?code)$/i
const HTTP_PATH = /^\.(?:(?:http_?)?status(?:_?code)?|code)$/i
/** A quick test, which every path that `reportsFailure` knows passes. */
const MAY_REPORT_FAILURE = /^\.(?:error|ok|success|is_?error|exit|return|status|http|code)/i

function reportsFailure({ path, text }: Leaf): boolean {
  if (!MAY_REPORT_FAILURE.test(path)) return false
  if (/^\.errors?(?:\.|$)/i.test(path)) return !EMPTY.test(text) && text !== 'false'
  if (/^\.(?:ok|success)$/i.test(path)) return text === 'false'
  if (/^\.is_?error$/i.test(path)) return text === 'true'
  return HTTP_PATH.test(path) ? /^(?:4[0-2]\d|50\d)$/.test(text) : EXIT_PATH.test(path) && /^-?[1-9]/.test(text)
}

function holdsNothing(leaves: readonly Leaf[]): boolean {
  // A search in a shell says so with its exit code and no output.
  const content = leaves.filter(({ path }) => !EXIT_PATH.test(path))
  if (content.length > 0 && (content.length === 1 || content.length < leaves.length))
    return content.every(({ text }) => text !== '0' && EMPTY.test(text.trim()))
  return leaves.some(
    ({ path, text }) => text === '[]' && /^\.(?:results|hits|matches|items|documents|data)$/.test(path),
  )
}

/** `isError` is what the span, message or envelope says. Many tools say it only in their result. */
export function reportOf(leaves: readonly Leaf[], isError: boolean, purpose: Purpose | undefined): Report {
  const telling =
    leaves.length === 1 ? leaves : leaves.filter(({ path }) => TELLING_PATH.test(path) || HTTP_PATH.test(path))
  const head = telling.map(({ text }) => text.slice(0, HEAD_LENGTH)).join(' ')
  const looksUp = purpose === 'lookup'
  const exitedWell = purpose !== 'check' && leaves.some(({ path, text }) => text === '0' && EXIT_PATH.test(path))
  const isMarked = isError || leaves.some(reportsFailure)
  // Asked for the status of a job, "failed" is the answer and not a fault.
  // Of a long record or page that was looked up, only the first line can be the tool's own words.
  const isDocument = looksUp && leaves.length === 1 && (leaves[0]?.text.length ?? 0) > DOCUMENT_LENGTH
  const readsAsFailure =
    FAILED.test(isDocument ? head.trimStart().replace(/\n.*/s, '') : head) &&
    !(looksUp && (exitedWell || FINAL_STATUS.test(head)))
  const isMissing = NOT_FOUND.test(head) && (isMarked || readsAsFailure || head.length < HEAD_LENGTH)
  const isEmpty = looksUp && (NOTHING.test(head) || isMissing || (!isError && holdsNothing(leaves)))
  const hasFailed = isEmpty ? isError : isMarked || readsAsFailure
  const isRefused = REFUSED.test(head) && (hasFailed || !looksUp)
  if (!hasFailed && !isRefused)
    return { outcome: 'succeeded', isEmpty, isPending: !isEmpty && PENDING.test(head), retryMayHelp: undefined }
  const cause = `${head} ${leaves[0]?.text.slice(HEAD_LENGTH, 2 * HEAD_LENGTH) ?? ''}`
  const retryMayHelp = !isRefused && (TRANSIENT.test(cause) || (PERMANENT.test(cause) ? false : undefined))
  return { outcome: isRefused ? 'refused' : 'failed', isEmpty, isPending: false, retryMayHelp }
}

export function isShort(leaves: readonly Leaf[]): boolean {
  return leaves.reduce((length, { text }) => length + text.length, 0) <= HEAD_LENGTH
}

/** Whether a result says that the call made no difference. */
export function deniesEffect(result: string): boolean {
  return NO_EFFECT.test(result.slice(0, HEAD_LENGTH))
}

/** Whether a short result says that something was done, which marks a write whatever the tool is called. */
export function acknowledges(leaves: readonly Leaf[]): boolean {
  return (
    isShort(leaves) &&
    leaves.some(({ key, text }) => DONE.test(text) || (/^(?:ok|success)$/.test(key) && text === 'true'))
  )
}
