import { excerpt, formatCount, plural } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import type { Fields } from '../evidence.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import type { Place } from './answer.ts'
import type { DoomLoopOptions } from './options.ts'
import type { Streak } from './returns.ts'
import type { Spiral } from './spiral.ts'

/** A loop as one of the methods found it. */
export interface Loop {
  readonly kind: 'literal' | 'cyclic' | 'paraphrastic'
  readonly spiral: Spiral
  /** What the model does, as words that can follow "The model". */
  readonly summary: string
  readonly samples: readonly string[]
  /** How often it came round. */
  readonly count: number
  readonly confidence: number
  /** Short, and left by the model itself; or text that it was asked to copy. */
  readonly isWeak: boolean
  readonly evidence?: Fields
}

const MAX_SAMPLES = 6
const WEAK_CONFIDENCE = 0.5

export function samplesOf({ ideas }: Streak<unknown>): string[] {
  const samples: string[] = []
  for (const { text } of ideas.values()) if (samples.push(text) === MAX_SAMPLES) break
  return samples
}

export function hasRecovered({ spiral, revisits }: Streak<unknown>, repeats: number): boolean {
  return !spiral?.isOpen && revisits < repeats
}

/** An answer can fall into a loop more than once, which is one incident. Among equals the earlier one stands. */
export function worstOf(loops: readonly Loop[]): Loop | undefined {
  const rank = ({ isWeak, spiral }: Loop): number => (isWeak ? 0 : 2) + (spiral.isOpen ? 1 : 0)
  return loops.toSorted((a, b) => rank(b) - rank(a))[0]
}

export function report(context: Context<DoomLoopOptions>, loop: Loop): void {
  const { kind, spiral, count, isWeak } = loop
  const { onset, detected, last } = spiral
  const { call, isCutOff } = last.answer
  const filledLimit = isCutOff && spiral.isOpen
  const across = spiral.calls > 1 ? ` across ${plural(spiral.calls, 'model call')}` : ''
  const ending = filledLimit ? ', until it ran out of tokens' : spiral.isOpen ? '' : ', then moves on'
  const sample = excerpt(loop.samples[0] ?? '', 80)
  context.report({
    kind,
    severity: severityOf(isWeak, filledLimit),
    confidence: isWeak ? Math.min(loop.confidence, WEAK_CONFIDENCE) : loop.confidence,
    onset: onset.answer.call,
    at: call,
    subject: call.model,
    advice:
      kind === 'literal' || sample === ''
        ? undefined
        : `The model cannot get past "${sample}" Settle that in the prompt, and cap its reasoning tokens.`,
    message:
      `The model ${loop.summary}${across} from sentence ${formatCount(sentenceAt(onset))}` +
      `${sample && ` ("${sample}")`}${ending}.`,
    evidence: evidenceOf('repetition', {
      samples: loop.samples.slice(0, MAX_SAMPLES).map((sample) => excerpt(sample)),
      onset_sentence: sentenceAt(onset),
      onset_offset: onset.start,
      detected_sentence: sentenceAt(detected),
      model_calls: spiral.calls,
      recovered: !spiral.isOpen,
      finish_reason: call.finishReason,
      ...loop.evidence,
    }),
    count,
    ...spiral.waste(context.catalog),
  })
}

function severityOf(isWeak: boolean, filledLimit: boolean): Incident['severity'] {
  if (isWeak) return 'info'
  return filledLimit ? 'critical' : 'warning'
}

function sentenceAt({ answer, start }: Place): number {
  return answer.thoughts.find(({ end }) => end > start)?.number ?? answer.thoughts.length + 1
}
