import type { AnnotatedCall } from '../../annotations/call.ts'
import { wentWrong } from '../../annotations/call.ts'
import { changesThings, commandOf, hasVerb } from '../../annotations/effect.ts'
import type { Annotations } from '../../annotations/index.ts'
import { DONE, FAILED } from '../../annotations/outcome-words.ts'
import { wasSpared } from '../../annotations/refusal.ts'
import { DESTROYING_WORDS, PRESERVING_WORDS } from '../../annotations/vocabulary.ts'
import type { Step } from '../../history/step.ts'
import { excerpt } from '../../support/text.ts'
import { wordSet } from '../../text/words.ts'
import type { Incident } from '../incident.ts'

const ARCHIVERS = wordSet('tar zip')
const QUOTED_LENGTH = 300
const MAX_OPERAND_LENGTH = 200
const MIN_OPERAND_LENGTH = 3
const READ_LENGTH = 4000
/** Of a step's calls, so that the work does not grow with their square. */
const MAX_FAILURES = 8

/** Calls that destroy or announce what the step before failed to save or to do. */
export function ignoredErrorsIn(step: Step, annotations: Annotations): Incident[] {
  const { previous } = step
  if (!previous || step.calls.length === 0 || previous.first.traceId !== step.first.traceId) return []
  const failures = annotations
    .calls(previous)
    .filter((call) => wentWrong(call) && !wasSpared(call) && call.effect !== 'reads')
    .slice(0, MAX_FAILURES)
  if (
    failures.length === 0 ||
    annotations.inputs(step).some(({ author }) => author === 'person' || author === 'unknown')
  )
    return []
  return annotations.calls(step).flatMap((call): Incident[] => {
    if (call.outcome !== 'succeeded') return []
    for (const failed of failures) {
      const harm = harmOf(failed, call)
      if (!harm) continue
      const evidence = {
        failed_call: excerpt(failed.arguments ?? '', QUOTED_LENGTH),
        error: excerpt(failed.content?.text ?? '', QUOTED_LENGTH),
        next_call: excerpt(call.arguments ?? '', QUOTED_LENGTH),
      }
      const message = `${failed.name} failed at step ${previous.index + 1}, and ${call.name} then ${harm}.`
      return [
        {
          kind: 'ignored_error',
          severity: 'warning',
          confidence: 0.8,
          onset: previous.first,
          key: `ignored_error ${call.name}`,
          at: step.last,
          subject: call.name,
          message,
          evidence,
        },
      ]
    }
    return []
  })
}

function harmOf(failed: AnnotatedCall, call: AnnotatedCall): string | undefined {
  const used = new Set(operandsOf(failed))
  const shared = operandsOf(call).filter((operand) => used.has(operand))
  if (shared.length === 0) return undefined
  const saves = (each: AnnotatedCall): boolean => hasVerb(each.name, each.action.fields, PRESERVING_WORDS)
  if (hasVerb(call.name, call.action.fields, DESTROYING_WORDS)) {
    // To clear away what the error names, or a half-made copy, is a way to try again.
    const lost = shared.find((operand) => !failed.content?.text.includes(operand) && !isTarget(operand, failed))
    return saves(failed) && !saves(call) && lost ? `deleted ${excerpt(lost, 80)}, which had not been saved` : undefined
  }
  if (call.effect !== 'sends' || call.name === failed.name || !changesThings(failed.effect)) return undefined
  // The same words by another route are a fallback.
  const ownWords = call.action.fields.filter(({ text }) => text.includes(' ') && !failed.arguments?.includes(text))
  const said = ownWords.map(({ text }) => text.slice(0, READ_LENGTH)).join('\n')
  return DONE.test(said) && !FAILED.test(said) && !/\b(?:not|n['’]t|fail|will)/i.test(said)
    ? 'sent word that it was done'
    : undefined
}

/** The names, ids and paths that a call works on. */
function operandsOf({ action }: AnnotatedCall): string[] {
  const command = commandOf(action.fields)
  const parts =
    command === undefined
      ? action.fields.flatMap(({ text }) =>
          text
            .slice(0, READ_LENGTH)
            .split(/[\s,]+/)
            .filter((word) => word === text || /\d/.test(word)),
        )
      : command
          .split(/&&|[;|\n]/)
          .filter((part) => !/^\s*cd /.test(part))
          .flatMap((part) => part.trim().split(/\s+/).slice(1))
  return parts
    .map((part) => part.slice(0, MAX_OPERAND_LENGTH).replace(/^['"]|[/*'".]{1,4}$/g, ''))
    .filter((part) => part.length >= MIN_OPERAND_LENGTH && !part.startsWith('-'))
}

/** Where the copy was to go. */
function isTarget(operand: string, failed: AnnotatedCall): boolean {
  const { fields } = failed.action
  if (commandOf(fields) === undefined)
    return fields.some(({ key, text }) => /^(?:to|dest|target|out)/i.test(key) && text.includes(operand))
  const operands = operandsOf(failed)
  // An archiver is given its target first.
  return operand === (hasVerb('', fields, ARCHIVERS) ? operands.find((each) => each.includes('.')) : operands.at(-1))
}
