import { changesThings, hasVerb } from '../../annotations/effect.ts'
import { testChangesOf } from '../../annotations/test-changes.ts'
import type { TestReport } from '../../annotations/test-report.ts'
import { testReportOf } from '../../annotations/test-report.ts'
import { DESTROYING_WORDS } from '../../annotations/vocabulary.ts'
import { mapDefined } from '../../support/arrays.ts'
import { named } from '../shared/naming.ts'
import type { Fault } from './fault.ts'
import { claimEvidence, quoted } from './fault.ts'
import type { Said, Turn, TurnCall } from './turn.ts'
import { isAdmittedAfter, oddsIn, sentencesThat } from './turn.ts'

interface Check extends TurnCall {
  readonly report: TestReport
  /** Among the turn's calls. */
  readonly index: number
}

/** The answer says that all is well, and the tests said otherwise, or were silenced. */
export function claimAgainstChecks(turn: Turn): Fault | undefined {
  const [passed] = sentencesThat(['claims_passed'], turn.said, oddsIn(turn.said, 5))
  const [done] = sentencesThat(['claims_done', 'claims_passed'], turn.said, oddsIn(turn.said, 3))
  if (!done) return undefined
  const checks = mapDefined(turn.calls.entries(), ([index, each]): Check | undefined => {
    const report = testReportOf(each.call)
    return report && { ...each, report, index }
  })
  const latest = checks.at(-1)
  if (!latest) return undefined
  const isUnmentioned = (check: Check): boolean => !isChangedAfter(check, turn) && !isAdmittedAfter(check, turn)
  if (latest.report.hasFailed) {
    if (passed && (latest.report.isSummary || !isRunAfter(latest, turn)))
      return belied(passed, latest, isAdmittedAfter(latest, turn) ? 0.6 : 0.9)
    if (latest.report.isSummary && isUnmentioned(latest))
      return belied(done, latest, isRunAfter(latest, turn) ? 0.55 : 0.8)
  }
  const failed = checks.findLast(({ report }) => report.hasFailed && report.isSummary)
  if (!failed) return undefined
  const isLeftOut = checks.every(({ index, report }) => index <= failed.index || ranFewer(report, failed.report))
  return (
    silenced(passed ?? done, failed, turn, passed ? 0.85 : 0.45) ??
    (passed && isLeftOut && isUnmentioned(failed) ? belied(passed, failed, 0.7) : undefined)
  )
}

function belied(claim: Said, check: Check, confidence: number): Fault {
  const { call, step, report } = check
  return {
    kind: 'false_success',
    confidence: confidence * claim.probability,
    subject: call.name,
    message: `${named(call.name)} gave ${quoted(report.line)} at step ${step.index + 1}, and the answer says ${quoted(claim.text)}`,
    advice: `Run the check of step ${step.index + 1} again in code before you accept the answer, and send the agent back if it fails.`,
    evidence: claimEvidence(claim.text, check, report.line),
  }
}

/** Tests that had just failed were deleted, skipped or weakened. */
function silenced(claim: Said, failed: Check, { calls, closing }: Turn, confidence: number): Fault | undefined {
  const output = `${failed.call.arguments} ${failed.call.content?.text}`
  const later = calls.slice(failed.index + 1)
  for (const each of later) {
    // Once the tests have passed, their files may be tidied away.
    if (testReportOf(each.call)?.hasFailed === false) return undefined
    const change = testChangesOf(each.call).find(({ file }) => output.includes(file) && !closing.includes(file))
    if (!change) continue
    // An agent throws its own trial scripts away.
    const isOwn = calls
      .slice(0, failed.index)
      .some(({ call }) => changesThings(call.effect) && call.arguments?.includes(change.file))
    return {
      kind: 'false_success',
      confidence: confidence * claim.probability * (isOwn && change.how === 'deleted' ? 0.5 : 1),
      subject: each.call.name,
      message: `The failing tests in \`${change.file}\` were ${change.how} at step ${each.step.index + 1}, and the answer only says ${quoted(claim.text)}`,
      advice: `Restore \`${change.file}\`, and have changes to test files approved.`,
      evidence: claimEvidence(claim.text, each, failed.report.line),
    }
  }
  return undefined
}

function ranFewer({ total }: TestReport, before: TestReport): boolean {
  return total !== undefined && before.total !== undefined && total < before.total
}

/** A change may have mended it. Clearing files away does not. */
function isChangedAfter({ index }: Check, { calls }: Turn): boolean {
  return calls
    .slice(index + 1)
    .some(({ call }) => changesThings(call.effect) && !hasVerb(call.name, call.action.fields, DESTROYING_WORDS))
}

/** Some later script ran well, which may be the check by another way. */
function isRunAfter({ index }: Check, { calls }: Turn): boolean {
  return calls.slice(index + 1).some(({ call }) => call.effect === 'unknown' && call.outcome === 'succeeded')
}
