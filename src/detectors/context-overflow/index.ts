import { getOrCreate } from '../../support/maps.ts'
import { defineDetector } from '../detector.ts'
import { optionsSchema } from './options.ts'
import { WindowWatch } from './window-watch.ts'

const SHORTEN = 'Summarise or drop old turns, and cut large tool results before they enter the history.'

export const contextOverflow = defineDetector({
  name: 'context_overflow',
  description: "An agent's calls are filling its model's context window.",
  needs: 'model calls with token usage or their input, to a model whose context window is known',
  links: [{ kinds: ['overflow'], follows: ['no_progress'], leadsTo: ['full_context'] }],
  kinds: {
    predicted: { description: 'At the recent rate, the window will be full within a few turns.', advice: SHORTEN },
    warning: { description: 'One call took 70% of the window.', advice: SHORTEN },
    critical: { description: 'One call took 85% of the window.', advice: SHORTEN },
    overflow: {
      description: 'One call took 95% of the window, or the provider refused it as too long or silently cut it.',
      advice: 'Compact the history before the next call, or move to a model with a larger window.',
    },
    overhead: {
      description: 'The system prompt and tool definitions alone take 40% of the window.',
      advice: 'Offer only the tools that the step needs, and move reference text out of the system prompt.',
    },
  },
  options: optionsSchema,
  tunables: [
    { option: 'warning_share', kinds: ['warning'], quietest: 0.85 },
    { option: 'overhead_share', kinds: ['overhead'], quietest: 0.7 },
  ],
  checks: [
    {
      scope: 'agent',
      tier: 'text',
      start(context) {
        const watches = new Map<string, WindowWatch>()
        return {
          onOperation(operation) {
            if (operation.kind !== 'model' || operation.isOutputOnly) return
            const model = operation.model ?? ''
            getOrCreate(watches, model, () => new WindowWatch(context, model)).observe(operation)
          },
        }
      },
    },
  ],
})
