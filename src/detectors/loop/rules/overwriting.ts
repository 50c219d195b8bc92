import type { AnnotatedCall } from '../../../annotations/call.ts'
import { wentWrong } from '../../../annotations/call.ts'
import { changesThings } from '../../../annotations/effect.ts'
import { excerpt, formatCount } from '../../../support/text.ts'
import { keyWords } from '../../../text/leaves.ts'
import { nameWords, wordSet } from '../../../text/words.ts'
import type { LoopOptions } from '../options.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
import type { Rule } from './rule.ts'
import { repeatOf } from './samples.ts'

const REPLACING_VERBS = wordSet('write save create overwrite put upload update')
const PATH_KEY = /^(?:(?:\w+ )?(?:path|file)|(?:file ?)?name|filepath)$/
const CONTENT_KEY = /^(?:(?:file |new )?(?:contents?|text)|data|body|code|source)$/
const PARTIAL_KEY = /\b(?:offset|line|range|start|position|section|chunk|part|sheet|cell|row|key|old)\b/
const REDIRECT = /^(?:cat|echo|printf)\b[^>\n]{0,2000}> ?([\w./~-]{1,200})/

/** The file whose whole content the call replaces. */
function overwrittenFile(call: AnnotatedCall): string | undefined {
  if (!changesThings(call.effect) || wentWrong(call)) return undefined
  const { fields } = call.action
  const command = fields.find(({ key }) => key === 'command')?.text ?? ''
  const redirected = command.includes('&&') ? undefined : REDIRECT.exec(command)?.[1]
  if (redirected) return redirected
  if (!nameWords(`${call.name} ${command}`).some((word) => REPLACING_VERBS.has(word))) return undefined
  const isPartial = fields.some(
    ({ key, text }) =>
      PARTIAL_KEY.test(keyWords(key)) ||
      (key === 'append' && text === 'true') ||
      (key === 'mode' && text.startsWith('a')),
  )
  if (isPartial || !fields.some(({ key }) => CONTENT_KEY.test(keyWords(key)))) return undefined
  return fields.find(({ key }) => PATH_KEY.test(keyWords(key)))?.text
}

/** One file written over and over, each version unread and untested. */
export function overwriting(options: LoopOptions): Rule {
  let streak: { file: string; receipt: string; steps: TrackedStep[] } | undefined
  return (step) => {
    const [call, ...others] = step.calls.filter(({ effect }) => effect !== 'nothing')
    if (step.startsAfresh) streak = undefined
    if (!call) return undefined
    const file = others.length === 0 ? overwrittenFile(call) : undefined
    if (file === undefined) {
      streak = undefined
      return undefined
    }
    // A result that says more than a new size, such as a linter's remarks, is a check.
    const receipt = (call.content?.text ?? '').replace(/[\da-f]{6,}|\d+/g, '')
    if (streak?.file !== file || streak.receipt !== receipt) streak = { file, receipt, steps: [] }
    streak.steps.push(step)
    const count = streak.steps.length
    if (count < options.overwrites) return undefined
    const summary = `Overwrote ${excerpt(file)} ${formatCount(count)} times with no check between`
    return repeatOf(streak.steps, summary, call)
  }
}
