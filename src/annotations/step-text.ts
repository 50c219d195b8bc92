import type { Step, ToolCall } from '../history/step.ts'
import { mapDefined } from '../support/arrays.ts'
import { excerpt } from '../support/text.ts'

const TEXT_LENGTH = 320
const ARGUMENTS_LENGTH = 120
const RESULT_LENGTH = 120

function callText({ name, arguments: given, result, error }: ToolCall): string | undefined {
  const answer = result || error?.message
  if (given === undefined && answer === undefined) return undefined
  // JSON's punctuation would make up most of the tokens, and make all calls look alike.
  const plain = (text: string, length: number) => excerpt(text.slice(0, length * 4).replace(/[{}[\]"]/g, ''), length)
  const asked = `${name} ${plain(given ?? '', ARGUMENTS_LENGTH)}`.trim()
  return answer ? `${asked} → ${plain(answer, RESULT_LENGTH)}` : asked
}

/** The short text that stands for a step in embeddings: what it did, or else what it said. Undefined without content. */
export function stepText(step: Step): string | undefined {
  const calls = mapDefined(step.calls, callText).sort()
  const text = calls.join('; ') || step.retrieval?.query || step.text?.trim() || step.reasoning
  return embeddedText(text ?? '')
}

/** As much of a text as is embedded. */
export function embeddedText(text: string): string | undefined {
  return excerpt(text, TEXT_LENGTH) || undefined
}
