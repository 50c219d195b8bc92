import { defineDetector } from '../detector.ts'
import { optionsSchema } from './options.ts'
import { stalled } from './stalled.ts'
import { watchStepLimit } from './step-limit.ts'

export const runaway = defineDetector({
  name: 'runaway',
  description: 'A run takes far too many steps, or hangs. It needs no message content.',
  needs: 'model calls or tool calls',
  links: [{ kinds: ['step_limit'], follows: ['no_progress'] }],
  kinds: {
    step_limit: {
      description: 'A run has passed the limit on steps.',
      advice: 'Give the agent a limit of its own. If such long runs are normal, raise `max_steps` or run `calibrate`.',
    },
    stalled: {
      description: 'In a service whose runs normally end, an open run has gone silent. Only `serve` can see this.',
      advice: 'Look for a tool or model call with no timeout, or a process that died before its spans were exported.',
    },
  },
  options: optionsSchema,
  tunables: [{ option: 'max_steps', kinds: ['step_limit'], quietest: 100_000, keenest: 20 }],
  checks: [{ scope: 'run', tier: 'text', start: watchStepLimit }, stalled],
})
