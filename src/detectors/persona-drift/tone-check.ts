import type { Operation } from '../../dialects/operation.ts'
import { excerpt, plural } from '../../support/text.ts'
import type { Context, Processor } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { WEAK_CONFIDENCE } from '../shared/logistic.ts'
import type { Options } from './options.ts'
import { roleReader } from './role.ts'
import { casualToneOf } from './tone.ts'

/** Each slang word is a sign; so is any emoji, and so is an easy read. */
const CASUAL_SIGNS = 2
/** One answer with this many signs is enough for a warning. */
const BLATANT_SIGNS = 4
const CONFIDENCE = { info: WEAK_CONFIDENCE, warning: 0.85 }

export function startToneCheck(context: Context<Options>): Processor<void> {
  const { options } = context
  const roleAt = roleReader(context.caches)
  let onset: Operation | undefined
  let count = 0
  let withSlang = 0
  let mostSigns = 0
  return {
    onStep(step) {
      const role = roleAt(step, context.agent)
      const { model } = step
      const text = role?.isFormal ? (context.annotations.answer(step) ?? step.text) : undefined
      if (!role?.isFormal || !model || !text) return
      context.checked()
      const tone = casualToneOf(text, context.annotations)
      if (!context.annotations.text(text).mayBeEnglish) return context.skipped('Only English is checked for tone.')
      if (!tone) return
      const signs =
        tone.slang.length + Number(tone.emoji.length > 0) + Number(tone.readingEase > options.max_reading_ease)
      if (signs < CASUAL_SIGNS) return

      onset ??= model
      count++
      withSlang += Number(tone.slang.length > 0)
      mostSigns = Math.max(mostSigns, signs)
      const isClear = mostSigns >= BLATANT_SIGNS || (count >= options.casual_answers && withSlang > 0)
      const severity = isClear ? 'warning' : 'info'
      context.report({
        kind: 'tone',
        key: 'tone',
        severity,
        confidence: CONFIDENCE[severity],
        onset,
        at: model,
        count,
        message: `A formal role gave ${plural(count, 'casual answer')}: "${excerpt(text, 100)}"`,
        advice: `Say after "${excerpt(role.text, 60)}" that the register stays whatever the user's is, and check that the prompt is not trimmed away.`,
        evidence: evidenceOf('role', {
          role: excerpt(role.text),
          answer: excerpt(text),
          slang: tone.slang,
          emoji: tone.emoji,
          reading_ease: Math.round(tone.readingEase),
        }),
      })
    },
  }
}
