import type { Content } from './result.ts'

/** Opens the reason that the gate gives in place of a tool's result. */
export const REFUSAL = 'Refused by spanwatch: this call was not run.'
/** Follows it where nothing is left undone by the refusal. */
export const ALREADY_MADE = 'The same call was already made.'

/** Room for a framework's "Error executing tool: ". */
const MAX_LEAD = 80
/** An application may put the reason in a small object. In a larger one it is content, such as a line of a log. */
const MAX_LEAVES = 12

function opensWith(content: Content | undefined, words: string): boolean {
  if (!content || content.leaves.length > MAX_LEAVES) return false
  return content.leaves.some(({ text }) => text.slice(0, MAX_LEAD + words.length).includes(words))
}

/** Whether the gate stopped the call, so that its result says nothing of the tool. */
export function wasGated({ content }: { readonly content: Content | undefined }): boolean {
  return opensWith(content, REFUSAL)
}

/** Whether the gate stopped it as a repeat. What became of the request is then told by the earlier call. */
export function wasSpared({ content }: { readonly content: Content | undefined }): boolean {
  return opensWith(content, `${REFUSAL} ${ALREADY_MADE}`)
}
