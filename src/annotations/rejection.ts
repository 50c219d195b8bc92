import type { AnnotatedCall } from './call.ts'
import { commandOf } from './effect.ts'
import { BAD_ARGUMENTS, NO_SUCH_TOOL, UNKNOWN_TOOL } from './outcome-words.ts'

const HEAD_LENGTH = 300

/** Whether a reply reads as if there were no such tool. Whether there is, the list of tools must tell. */
export function deniesTool({ name, content }: AnnotatedCall): boolean {
  const head = content?.text.slice(0, HEAD_LENGTH) ?? ''
  if (!head.includes(name)) return false
  const quotesName = head.includes(`'${name}'`) || head.includes(`\`${name}\``)
  if (quotesName && /\bnot\b|n't\b/.test(head)) return true
  return head.length < HEAD_LENGTH && (UNKNOWN_TOOL.test(head) || NO_SUCH_TOOL.test(head))
}

/** Why a call was turned away before it did any work, as far as its error says. */
export function rejectionOf({
  name,
  outcome,
  isEmpty,
  content,
  action,
}: AnnotatedCall): 'tool' | 'arguments' | undefined {
  if ((outcome !== 'failed' && !isEmpty) || !content) return undefined
  const head = content.text.slice(0, HEAD_LENGTH)
  // What a script prints is about the script.
  if (/\s/.test(commandOf(action.fields) ?? '') || head.includes('Traceback')) return undefined
  if (outcome === 'failed' && BAD_ARGUMENTS.test(head)) return 'arguments'
  const said = UNKNOWN_TOOL.exec(head)
  // "Error in tool get_order: order not found" is about the order.
  const isOfTool = said !== null && !said[0].includes(`${name}:`) && !/\b(?:executing|calling|in) tool\b/i.test(head)
  return isOfTool && head.includes(name) ? 'tool' : undefined
}
