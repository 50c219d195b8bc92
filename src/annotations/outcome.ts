import type { Leaf } from '../text/leaves.ts'

/** How a call came out. `nothing`: a search that found nothing. `pending`: the work is still going on. */
export type Verdict = 'ok' | 'failed' | 'nothing' | 'pending'

/** A verdict stands at the start of a result. Further in, the same words are content. */
const HEAD_LENGTH = 160

const NOTHING =
  /\bno (?:\w{1,20} ){0,2}(?:results?|match(?:es)?|hits|found)\b|\b(?:could ?n[o']t|cannot|did ?n[o']t|unable to) (?:find|match)\b|\bnothing (?:was )?found\b|\b0 (?:results|matches|hits)\b/i
const EMPTY = /^(?:|\[\]|\{\}|null|none|0)$/i
const FAILED =
  /(?:error|exception|failure|fatal) ?[:!](?! ?(?:none|null|false|0)\b)|(?:^|: )(?:error|failed|invalid|traceback|cannot|unable)\b|\b(?:could not|did not|failed to|not (?:found|allowed|permitted)|denied|refused|forbidden|unauthori[sz]ed|timed out|no such file|too many requests|[1-9]\d{0,5} (?:tests? )?fail(?:ed|ing|ures?)|(?:build|tests?) failed|exit (?:code|status):? [1-9])/i
const PENDING =
  /\b(?:running|pending|queued|in[ _]progress|processing|waiting|still \w{1,20}ing|not (?:yet|ready|finished|done)|no new (?:output|\w{1,20}))\b/i
const DONE = /\b(?:created|sent|posted|saved|added|booked|submitted|delivered)\b/i
const NO_EFFECT = /\b(?:already|no (?:more|further|change|effect)|nothing (?:happened|changed|to)|unchanged|end of)\b/i
const TRANSIENT =
  /\b(?:429|50[234]|rate[ _-]?limit\w{0,8}|too many requests|overloaded|unavailable|temporar\w{1,4}|time(?:d )?out|try again|econnre\w{1,6})\b/i

/** A quick test, which every path below passes. */
const MAY_REPORT_FAILURE = /^\.(?:error|ok|success|is_?error|exit|return)/i

function reportsFailure({ path, text }: Leaf): boolean {
  if (!MAY_REPORT_FAILURE.test(path)) return false
  if (/^\.errors?(?:\.|$)/i.test(path)) return !EMPTY.test(text) && text !== 'false'
  if (/^\.(?:ok|success)$/i.test(path)) return text === 'false'
  if (/^\.is_?error$/i.test(path)) return text === 'true'
  return /^\.(?:exit_?code|return_?code)$/i.test(path) && /^-?[1-9]/.test(text)
}

function isEmpty(leaves: readonly Leaf[]): boolean {
  const [first] = leaves
  if (leaves.length === 1 && first) return first.text !== '0' && EMPTY.test(first.text.trim())
  return leaves.some(
    ({ path, text }) => text === '[]' && /^\.(?:results|hits|matches|items|documents|data)$/.test(path),
  )
}

/** `isError` is what the span or message itself says; many tools only say it in their result. */
export function verdictOf(
  leaves: readonly Leaf[],
  { isError, looksUp }: { isError: boolean; looksUp: boolean },
): Verdict {
  const isPlain = leaves.length === 1
  const telling = isPlain
    ? leaves
    : leaves.filter(({ path }) => /^\.(?:status|state|message|error|output|stderr)$/.test(path))
  const head = telling.map(({ text }) => text.slice(0, HEAD_LENGTH)).join(' ')
  if (looksUp && (NOTHING.test(head) || (!isError && (isEmpty(leaves) || /\bnot found\b/i.test(head)))))
    return 'nothing'
  // Asked for the status of a job, "failed" is the answer and not a fault.
  if (looksUp && !isError && head === 'failed') return 'ok'
  if (isError || FAILED.test(head) || leaves.some(reportsFailure)) return 'failed'
  return PENDING.test(head) ? 'pending' : 'ok'
}

/** Whether a failure is of the kind that goes away if one waits. */
export function isTransient(failure: string): boolean {
  return TRANSIENT.test(failure.slice(0, HEAD_LENGTH * 2))
}

export function isShort(leaves: readonly Leaf[]): boolean {
  return leaves.reduce((length, { text }) => length + text.length, 0) <= HEAD_LENGTH
}

/** Whether an answer says that the call made no difference. */
export function deniesEffect(answer: string): boolean {
  return NO_EFFECT.test(answer.slice(0, HEAD_LENGTH))
}

/** Whether a short answer says that something was done, which marks a write whatever the tool is called. */
export function acknowledges(leaves: readonly Leaf[]): boolean {
  return (
    isShort(leaves) &&
    leaves.some(({ key, text }) => DONE.test(text) || (/^(?:ok|success)$/.test(key) && text === 'true'))
  )
}
