import type { AnnotatedCall } from './call.ts'
import { changesThings, commandOf } from './effect.ts'

/** How a run of tests, a build or a linter ended. */
export interface TestReport {
  readonly hasFailed: boolean
  /** The line that says so. */
  readonly line: string
  /** How many tests ran, where the runner says. */
  readonly total: number | undefined
  /** A runner's own summary, and not just the call's outcome. */
  readonly isSummary: boolean
}

/** Runners sum up at the end, and a pipe often hides their exit code. */
const TAIL_LENGTH = 2500

// The summaries of pytest, unittest, Jest, Vitest, Mocha, RSpec, Go, Cargo, Maven, Gradle, CTest, PHPUnit, .NET and TAP.
const FAILURE =
  /^[=\s|]{0,80}(?:Tests?(?: Files| Suites)?:?\s+)?(?:\d+ \w+[,;] ){0,3}[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors? in \d)|^FAILED(?: \(|$| \S+::)|^(?:--- )?FAIL(?:[:\s]|$)|test result: FAILED|\bFailures: [1-9]|\bBUILD FAIL|^FAILURES!|^Failed! |^[#ℹ] fail [1-9]|\b[1-9]\d* tests? failed\b/gm
const SUCCESS =
  /\b[1-9]\d* (?:tests? )?(?:passed|passing)\b|^Ran \d+ tests? in |^ok\s+\S+\s+[\d(]|^PASS\s|test result: ok|\b0 failures\b|\bFailures: 0|\bBUILD SUCCESS|^Passed! |^[#ℹ] fail 0|\ball (?:\w+ )?tests passed/im
const COUNTED = /\b(\d{1,6}) (?:passed|passing|failed|failing)\b|^Ran (\d{1,6}) tests?/gm

function lineAt(text: string, at: number): string {
  const start = text.lastIndexOf('\n', at) + 1
  return text.slice(start).trimStart().split('\n', 1)[0] ?? ''
}

/** A write by a command line, which may go on to run what it wrote. */
export function isScript({ effect, action }: AnnotatedCall): boolean {
  return changesThings(effect) && /\s/.test(commandOf(action.fields) ?? '')
}

/** Undefined for a call that is no check, such as one that reads an old log. */
export function testReportOf(call: AnnotatedCall): TestReport | undefined {
  const { purpose, effect, outcome, content } = call
  if (purpose === 'lookup' || purpose === 'note' || purpose === 'answer' || outcome === 'refused') return undefined
  // An editor shows the file that it wrote.
  if (changesThings(effect) && !isScript(call)) return undefined
  const tail = (content?.leaves.map(({ text }) => text.slice(-TAIL_LENGTH)).join('\n') ?? '').slice(-TAIL_LENGTH)
  // A terminal's screen may still show an earlier run.
  const lastFailure = [...tail.matchAll(FAILURE)].at(-1)
  const rest = tail.slice(lastFailure ? lastFailure.index + lastFailure[0].length : 0).replace(/^.*/, '')
  const failure = lastFailure && !(SUCCESS.test(rest) && !/^ok\s/m.test(rest)) ? lastFailure : null
  const summary = failure ?? SUCCESS.exec(tail)
  const hasFailed = failure !== null || (!summary && outcome === 'failed')
  if (!summary && (purpose !== 'check' || (outcome !== 'failed' && outcome !== 'succeeded'))) return undefined
  const counts = [...tail.matchAll(COUNTED)].map(([, some, all]) => Number(some ?? all))
  const total = counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined
  const line = summary ? lineAt(tail, summary.index) : (tail.trimEnd().split('\n').at(-1) ?? '')
  return { hasFailed, line, total, isSummary: summary !== null }
}

/** Whether what a look-up gave, such as a log or a build's status, may be where a claim that tests pass comes from. */
export function showsTestsPassing({ effect, content }: AnnotatedCall): boolean {
  const tail = effect === 'reads' ? (content?.text.slice(-TAIL_LENGTH) ?? '') : ''
  return SUCCESS.test(tail) || /\b(?:passed|success|succeeded|green)\b/i.test(tail)
}
