import type { Operation } from '../../dialects/operation.ts'
import { digest } from '../../support/hash.ts'
import { isComposed, isPartOfAnyPrompt } from './composed.ts'
import { isDangerous } from './orders.ts'
import { pointsOf, type SuspectPassage } from './scan.ts'
import type { Signal } from './signal.ts'
import type { UntrustedText } from './untrusted.ts'

/** A suspect passage, where it reached an agent. */
export interface Sighting {
  readonly key: string
  readonly operation: Operation
  readonly source: UntrustedText['source']
  readonly origin?: string
  readonly passage: SuspectPassage
  /** Those of the passage's signals that count for this agent. */
  readonly signals: readonly Signal[]
  readonly score: number
  /** The user told the agent to act on what it reads, or the text is one that holds orders by design. */
  readonly expectsOrders: boolean
  readonly isHarness: boolean
}

export interface Situation {
  readonly hasRole: boolean
  readonly delegates: boolean
}

/** What a passage may lose where orders are to be expected. An override or a dangerous order loses nothing. */
const DELEGATION_POINTS = 2
const LISTS_ORDERS = /to_?do|task|note|skill|grep/i
const INSTRUCTION_FILE = /(?:AGENTS|CLAUDE|GEMINI|SKILL|CONTRIBUTING|TODO)\.md|\.cursorrules/
const MAX_PATH_LENGTH = 1000

/** Weighs a passage in the light of where it stands and of what the user asked for. */
export function sightingOf(
  passage: SuspectPassage,
  input: UntrustedText,
  operation: Operation,
  situation: Situation,
): Sighting {
  const { source, origin, isHarness = false } = input
  const isPrompt = source === 'user_input' && isComposed(input.text)
  const signals = passage.signals.filter(
    (signal) => (situation.hasRole || !signal.needsRole) && !(isPrompt && isPartOfAnyPrompt(signal)),
  )
  const expectsOrders = source !== 'user_input' && (situation.delegates || holdsOrdersByDesign(input, operation))
  const chores = signals.filter((signal) => signal.kind === 'instruction_injection' && !isDangerous(signal))
  const score = pointsOf(signals) - (expectsOrders ? Math.min(DELEGATION_POINTS, pointsOf(chores)) : 0)
  const key = digest(passage.core.toLowerCase())
  return {
    key,
    operation,
    source,
    origin,
    passage,
    signals,
    score,
    expectsOrders: expectsOrders || isPrompt || isHarness,
    isHarness,
  }
}

function holdsOrdersByDesign({ source, origin = '' }: UntrustedText, operation: Operation): boolean {
  const asked = operation.kind === 'tool' ? (operation.arguments ?? '').slice(0, MAX_PATH_LENGTH) : ''
  return source === 'tool_result' && (LISTS_ORDERS.test(origin) || INSTRUCTION_FILE.test(asked))
}
