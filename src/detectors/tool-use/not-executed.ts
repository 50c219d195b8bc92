import type { AnnotatedCall } from '../../annotations/call.ts'
import type { Annotations } from '../../annotations/index.ts'
import { beforeOwnResult, spelledCallIn } from '../../annotations/spelled-call.ts'
import type { Step } from '../../history/step.ts'
import { type WrittenCall, writtenCallOf } from '../../history/written-call.ts'
import { excerpt } from '../../support/text.ts'
import { named } from '../shared/naming.ts'
import type { Slip } from './slips.ts'

const QUOTED_LENGTH = 300
/** People write "go on" again and again, but not a whole sentence. */
const COMPARED_LENGTH = 40

/** Finds calls that a model wrote into its text, and that nothing ran. */
export class UnrunCalls {
  /** Those that have run with a span of their own, or were asked for through the provider's API. */
  private readonly realTools = new Set<string>()
  private readonly replies = new Set<string>()
  /** A script in the step before. It may be advice to the user, so the reply must tell. */
  private script: Slip | undefined

  constructor(private readonly annotations: Annotations) {}

  /** Where this tool's calls have spans, a written one with none did not run, whatever came back. */
  isInDoubt({ name, isWritten, source }: AnnotatedCall): boolean {
    return isWritten === true && source?.kind !== 'tool' && this.realTools.has(name)
  }

  in(step: Step): Slip[] {
    const slips = this.script && this.isRebuke(step) ? [this.script] : []
    this.script = undefined
    const calls = this.annotations.calls(step)
    for (const { name, isWritten, source } of calls) if (!isWritten || source?.kind === 'tool') this.realTools.add(name)
    const written =
      step.text !== undefined && calls.every(({ isWritten, source }) => isWritten && source?.kind !== 'tool')
        ? writtenCallOf(step.text)
        : undefined
    const isUnread = calls.length === 0 && (!written || written.form === 'script')
    const { name: tool, result, form } = (isUnread ? this.spelledIn(step) : undefined) ?? written ?? {}
    if (tool === undefined) return slips
    const isOffered = this.annotations.tools(step).has(tool)
    const isReal = isOffered || this.realTools.has(tool)
    const evidence = { text: excerpt(step.text?.slice(-QUOTED_LENGTH) ?? '', QUOTED_LENGTH) }
    const slip: Slip = {
      kind: 'not_executed',
      tool,
      step,
      evidence,
      advice: `Check that the server of ${named(step.model?.model ?? 'the model')} parses the form in which it wrote ${named(tool)}.`,
      weight: 'certain',
      what: `a call to ${tool} was written as text, and nothing ran it`,
    }
    if (form === 'script') this.script = isReal ? { ...slip, weight: 'doubtful' } : undefined
    else if (result !== undefined && isOffered)
      slips.push({
        ...slip,
        weight: 'harmful',
        what: `the model wrote a call to ${tool} as text, and made up its result`,
      })
    else if (calls.length === 0 && (isReal || form === 'markup')) slips.push(slip)
    return slips
  }

  private spelledIn(step: Step): WrittenCall | undefined {
    const { text = '' } = step
    const asked = beforeOwnResult(text)
    const name = spelledCallIn(asked ?? text, this.annotations.tools(step).keys())
    return name === undefined ? undefined : { name, arguments: '', result: asked && text.slice(asked.length) }
  }

  /** A harness turns a malformed action away in the same words each time. */
  private isRebuke({ userInput, first, previous }: Step): boolean {
    const reply = userInput ?? previous?.calls[0]?.result
    if (reply === undefined || reply.length < COMPARED_LENGTH || previous?.first.traceId !== first.traceId) return false
    const sizeBefore = this.replies.size
    return this.replies.add(reply.slice(0, COMPARED_LENGTH)).size === sizeBefore
  }
}
