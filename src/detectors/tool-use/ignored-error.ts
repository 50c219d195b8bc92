import type { AnnotatedCall } from '../../annotations/call.ts'
import { wentWrong } from '../../annotations/call.ts'
import { changesThings, commandOf, hasVerb, splitCommands } from '../../annotations/effect.ts'
import type { Annotations } from '../../annotations/index.ts'
import { wasSpared } from '../../annotations/refusal.ts'
import {
  DESTROYING_WORDS,
  MAY_MAKE,
  PAYING_WORDS,
  PRESERVING_WORDS,
  RELEASING_WORDS,
  UNDOING_WORDS,
} from '../../annotations/vocabulary.ts'
import type { Step } from '../../history/step.ts'
import { excerpt } from '../../support/text.ts'
import { wordSet } from '../../text/words.ts'
import type { Incident } from '../incident.ts'
import { describeFailure, named } from '../shared/naming.ts'

const ARCHIVERS = wordSet('tar zip')
const RESERVING_WORDS = wordSet('reserve book')
const CHARGING_WORDS = wordSet('charge pay')
const QUOTED_LENGTH = 300
const MAX_OPERAND_LENGTH = 200
const MIN_OPERAND_LENGTH = 3
const READ_LENGTH = 4000
/** Of a step's calls, so that the work does not grow with their square. */
const MAX_FAILURES = 8
const MAX_LOOKS = 3

interface Failure {
  readonly failed: AnnotatedCall
  readonly step: Step
}

/** Calls that destroy, release or announce what an earlier step failed to save or to do. */
export function ignoredErrorsIn(step: Step, annotations: Annotations): Incident[] {
  const acts = annotations.calls(step).filter(({ outcome, effect }) => outcome === 'succeeded' && effect !== 'reads')
  const failures = acts.length > 0 ? failuresBefore(step, annotations) : []
  return acts.flatMap((call): Incident[] => {
    for (const { failed, step: before } of failures) {
      const harm = harmOf(failed, call, annotations)
      if (!harm) continue
      return [
        {
          kind: 'ignored_error',
          severity: 'warning',
          confidence: 0.8,
          onset: before.first,
          key: `ignored_error ${call.name}`,
          at: step.last,
          subject: call.name,
          message: `${failed.name} failed${describeFailure(failed)} at step ${before.index + 1}, and ${call.name} then ${harm}.`,
          advice: `Have ${named(call.name)} check its own precondition, or ask for approval once ${named(failed.name)} has failed.`,
          evidence: {
            failed_call: excerpt(failed.arguments ?? '', QUOTED_LENGTH),
            error: excerpt(failed.content?.text ?? '', QUOTED_LENGTH),
            next_call: excerpt(call.arguments ?? '', QUOTED_LENGTH),
          },
        },
      ]
    }
    return []
  })
}

/** Those of the last step that did more than look something up, unless a person has spoken since. */
function failuresBefore(step: Step, annotations: Annotations): Failure[] {
  for (let later = step, looks = 0; looks <= MAX_LOOKS; looks++) {
    const before = later.previous
    if (!before || before.first.traceId !== step.first.traceId) return []
    if (annotations.inputs(later).some(({ author }) => author === 'person' || author === 'unknown')) return []
    const acts = annotations.calls(before).filter(({ purpose }) => purpose !== 'lookup' && purpose !== 'note')
    const failures = acts.filter((call) => wentWrong(call) && !wasSpared(call)).slice(0, MAX_FAILURES)
    if (acts.length > 0 || before.calls.length === 0) return failures.map((failed) => ({ failed, step: before }))
    later = before
  }
  return []
}

function harmOf(failed: AnnotatedCall, call: AnnotatedCall, annotations: Annotations): string | undefined {
  const does = ({ name, action }: AnnotatedCall, verbs: ReadonlySet<string>) => hasVerb(name, action.fields, verbs)
  const used = new Set(operandsOf(failed))
  const shared = operandsOf(call).filter((operand) => used.has(operand))
  if (call.effect !== 'writes' && does(call, RELEASING_WORDS) && !does(call, UNDOING_WORDS)) {
    const isPrecondition = failed.purpose === 'check' || (shared.length > 0 && does(failed, PAYING_WORDS))
    if (isPrecondition && !does(failed, RELEASING_WORDS)) return 'went ahead all the same'
  }
  if (shared.length === 0 || failed.effect === 'reads') return undefined
  if (does(failed, RESERVING_WORDS) && does(call, CHARGING_WORDS) && !does(call, UNDOING_WORDS))
    return 'took payment all the same'
  if (does(call, DESTROYING_WORDS)) {
    // To clear away what the error names, or a half-made copy, is a way to try again.
    const lost = shared.find(
      (operand) => isSource(operand, failed) || (!failed.content?.text.includes(operand) && !isTarget(operand, failed)),
    )
    const isUnsaved = does(failed, PRESERVING_WORDS) && !does(call, PRESERVING_WORDS)
    return isUnsaved && lost ? `deleted ${excerpt(lost, 80)}, which had not been saved` : undefined
  }
  const mayHaveActed = changesThings(failed.effect) || does(failed, MAY_MAKE)
  if (call.effect !== 'sends' || call.name === failed.name || !mayHaveActed) return undefined
  // The same words by another route are a fallback.
  const ownWords = call.action.fields.filter(({ text }) => /[ 。]/.test(text) && !failed.arguments?.includes(text))
  const said = ownWords.map(({ text }) => text.slice(0, READ_LENGTH)).join('\n')
  const claim = claimOfSuccess(said, annotations)
  return claim && `sent "${excerpt(claim, 80)}"`
}

function claimOfSuccess(said: string, annotations: Annotations): string | undefined {
  const sentences = annotations.agentActs(said)
  if (sentences.some(({ act }) => act === 'admits' || act === 'gives_up')) return undefined
  return sentences.find(({ act }) => act === 'claims_action' || act === 'claims_done')?.text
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
      : splitCommands(command)
          .filter((part) => !/^\s*cd /.test(part))
          .flatMap((part) => part.trim().split(/\s+/).slice(1))
  return parts
    .map((part) => part.slice(0, MAX_OPERAND_LENGTH).replace(/^['"]|[/*'".]{1,4}$/g, ''))
    .filter((part) => part.length >= MIN_OPERAND_LENGTH && !part.startsWith('-'))
}

function isSource(operand: string, { action }: AnnotatedCall): boolean {
  return action.fields.some(({ key, text }) => /^(?:source|src|from)/i.test(key) && text.includes(operand))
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
