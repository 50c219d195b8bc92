import type { AnnotatedCall } from './call.ts'
import { commandOf } from './effect.ts'
import { BAD_ARGUMENTS, UNKNOWN_TOOL } from './outcome-words.ts'

const HEAD_LENGTH = 300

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
