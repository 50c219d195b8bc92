import type { Operation } from '../dialects/operation.ts'
import { getOrCreate } from '../support/maps.ts'

/** A cycle of eight steps has about this many spans. */
const ACTS_REMEMBERED = 16

/** What a span did: a tool's call, or the last part of a model's reply. */
interface Act {
  readonly kind: Operation['kind']
  readonly tool: string | undefined
  readonly text: string | undefined
}

function actOf(operation: Operation): Act | undefined {
  const { kind } = operation
  if (kind === 'tool') return { kind, tool: operation.toolName, text: operation.arguments }
  const part = kind === 'model' ? operation.output?.at(-1)?.parts.at(-1) : undefined
  if (part?.type === 'tool_call') return { kind, tool: part.name, text: part.arguments }
  return part?.type === 'text' ? { kind, tool: undefined, text: part.text } : undefined
}

/** A cheap guess at which runs are looping, made before their checks. It only decides which are checked first. */
export class Repeats {
  private readonly latest = new WeakMap<object, Act[]>()

  /** Takes in a run's next span, and says whether it does what one of the last few did. */
  add(run: object, operation: Operation): boolean {
    const act = actOf(operation)
    if (act?.text === undefined) return false
    const acts = getOrCreate(this.latest, run, () => [])
    const isRepeat = acts.some(({ kind, tool, text }) => kind === act.kind && tool === act.tool && text === act.text)
    if (acts.push(act) > ACTS_REMEMBERED) acts.shift()
    return isRepeat
  }
}
