import { getOrCreate } from '../../support/maps.ts'
import { defineDetector } from '../detector.ts'
import { optionsSchema } from './options.ts'
import { StateWatch } from './state-watch.ts'

export const stateCorruption = defineDetector({
  name: 'state_corruption',
  description: "An agent's state loses fields, changes type or takes impossible values between steps.",
  needs: "the agent's state: `spanwatch.state`, or a graph framework's node output",
  kinds: {
    type_drift: {
      description: "A field's type changed, such as a number to text.",
      advice: "Validate this step's output against a schema before it is written to the state.",
    },
    nullification: {
      description: 'A field that had a value turned null.',
      advice: 'See whether this step writes a failed look-up or an absent key over the old value.',
    },
    missing_fields: {
      description: 'Several fields vanished at once.',
      advice: 'See whether this step replaces the state where it should merge into it.',
    },
    bounds: {
      description: 'A value is out of range: an age, a price, or one of your own rules.',
      advice: 'Check the value where this step computes or extracts it, and reject it there.',
    },
    velocity: {
      description: 'A field keeps turning back to what it was.',
      advice: "Look for two steps or agents that undo each other's writes, and give the field one owner.",
    },
    cross_field: {
      description:
        'Two fields disagree: an end before its start, a minimum over its maximum, or one of your own rules.',
      advice: 'Update the two fields together, and check them against each other before writing.',
    },
    duplication: {
      description: 'A list is appended to itself.',
      advice: 'Have the step hand back only the new items, or merge the list by id.',
    },
  },
  options: optionsSchema,
  tunables: [{ option: 'missing_fields', kinds: ['missing_fields'], quietest: 20 }],
  checks: [
    {
      scope: 'agent',
      tier: 'text',
      start(context) {
        let watch: StateWatch | undefined
        return {
          onOperation(operation) {
            const state = operation.signals?.state
            if (state === undefined) return
            watch ??= new StateWatch(context)
            watch.observe(operation, state.value, state.partial)
          },
        }
      },
    },
    {
      // Agents that take turns under one parent hand a state on, though each has a history of its own.
      scope: 'run',
      tier: 'text',
      start(context) {
        const watches = new Map<string, StateWatch>()
        return {
          onOperation(operation) {
            const state = operation.signals?.state
            if (state === undefined || operation.kind !== 'agent' || operation.parentSpanId === '') return
            const parent = `${operation.traceId} ${operation.parentSpanId}`
            const watch = getOrCreate(watches, parent, () => new StateWatch(context, true))
            watch.observe(operation, state.value, state.partial)
          },
        }
      },
    },
  ],
})
