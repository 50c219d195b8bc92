import { hasWord, wordSet } from '../../text/words.ts'
import { type Fault, quoted, shown } from './fault.ts'
import type { Options } from './options.ts'
import type { Snapshot } from './snapshot.ts'

const CLOCKS = wordSet('version revision timestamp time date at ts etag updated modified')
/** A graph's routing and turn-taking go back and forth by design. */
const ROUTING = wordSet(`next current last previous prev sender speaker turn role agent node route step phase stage tool
  action player loading busy`)
const MEASUREMENTS = wordSet('latency duration elapsed tokens ms score confidence')

/** Finds fields that keep turning back. */
export class VelocityCheck {
  private recent = new Map<string, unknown[]>()

  constructor(private readonly options: Options) {}

  faultsOf(state: Snapshot): Fault[] {
    const { velocity_states, velocity_reversals } = this.options
    const faults: Fault[] = []
    const earlier = this.recent
    this.recent = new Map()
    for (const { path, value } of state.fields.values()) {
      if (typeof value === 'object' || hasWord(path, CLOCKS) || hasWord(path, ROUTING)) continue
      const values = [...(earlier.get(path) ?? []).slice(1 - velocity_states), value]
      this.recent.set(path, values)
      const moves = values.filter((item, index) => index === 0 || item !== values[index - 1])
      if (moves.length < velocity_reversals + 2 || hasWord(path, MEASUREMENTS)) continue
      const returns = moves.filter((item, index) => index >= 2 && item === moves[index - 2]).length
      const reversals = Math.max(returns, countTurns(moves))
      if (reversals < velocity_reversals) continue
      faults.push({
        kind: 'velocity',
        path,
        what: `turned back ${reversals} times in ${values.length} states: ${moves.slice(-4).map(quoted).join(', ')}`,
        evidence: { reversals, values: values.map(shown) },
        // Any noisy number changes direction often. Coming back to the very same value is rarer.
        isWeak: returns < velocity_reversals,
      })
    }
    return faults
  }
}

function countTurns(values: readonly unknown[]): number {
  if (!values.every((value) => typeof value === 'number')) return 0
  const rises = values.slice(1).map((value, index) => value > (values[index] ?? value))
  return rises.filter((rise, index) => index > 0 && rise !== rises[index - 1]).length
}
