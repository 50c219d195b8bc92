import type { ModelOperation } from '../../dialects/operation.ts'
import type { TokenCounter } from '../../models/tokens.ts'
import { ownUsageOf } from './call-size.ts'

const FLAT_CALLS = 3
/** A server that drops whole messages stops a little short of its limit, by a different amount each time. */
const FLAT_SPREAD = 1.1
/** No window is smaller. A flat count below it is that of a sender that leaves cached tokens out. */
const SMALLEST_WINDOW = 1000
/** The text must be this many times the count, which is more than vocabularies differ by. */
const LEAST_EXCESS = 1.5
/** And must have grown by this share of the count. */
const LEAST_GROWTH = 0.25

export interface SilentCut {
  /** The input tokens of the last calls, oldest first: as the server reported them, and as counted from the text. */
  readonly reported: readonly number[]
  readonly counted: readonly number[]
}

/** Whether the server's count has stayed flat over the last calls while their text grew: it drops part of each. */
export function findSilentCut(recent: readonly ModelOperation[], tokens: TokenCounter): SilentCut | undefined {
  const calls = recent.slice(-FLAT_CALLS)
  if (calls.length < FLAT_CALLS || calls.some((call) => !call.input || call.error || call.isCompacted)) return undefined
  const reported = calls.map((call) => ownUsageOf(call)?.inputTokens ?? 0)
  const [least, most] = [Math.min(...reported), Math.max(...reported)]
  if (least < SMALLEST_WINDOW || most > least * FLAT_SPREAD) return undefined
  // Counting is slow, and ceilings show of most texts that they are too short, or have not grown enough.
  const [before = 0, , now = 0] = calls.map((call) => tokens.mostUsageOf({ ...call, usage: undefined }).inputTokens)
  if (now < most * LEAST_EXCESS || now - before < most * LEAST_GROWTH) return undefined
  const counted = calls.map((call) => tokens.inInput(call) ?? 0)
  const [first = 0, middle = 0, last = 0] = counted
  const grew = first < middle && middle < last && last - first >= most * LEAST_GROWTH
  // A sender that counts only what is not cached also stays flat, when each turn adds about as much.
  const countsOnlyNew = least < most && Math.abs(last - middle - most) < most * LEAST_GROWTH
  return grew && last >= most * LEAST_EXCESS && !countsOnlyNew ? { reported, counted } : undefined
}
