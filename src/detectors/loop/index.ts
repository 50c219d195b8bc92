import { ALREADY_MADE } from '../../annotations/refusal.ts'
import { defineDetector } from '../detector.ts'
import { checkAgents } from './agents/agent-check.ts'
import { checkStepMeaning, checkTurnMeaning } from './meaning/meaning-check.ts'
import { mergeIncidents } from './merge.ts'
import { loopOptions } from './options.ts'
import { checkSteps } from './step-check.ts'

export const loop = defineDetector({
  name: 'loop',
  description: 'An agent repeats itself without learning or changing anything.',
  needs: 'model outputs, or tool arguments and results',
  family: 'repetition',
  refusal: `${ALREADY_MADE} It has brought nothing new several times. It can run again after a pause or a change.`,
  links: [{ follows: ['failed_call', 'missing_facts'], leadsTo: ['no_progress'] }],
  kinds: {
    spinning: {
      description: 'The same output, the same call with the same result, or the same error, again and again.',
      advice: 'Tell the model when it repeats a call, make the result say what to do next, and cap the retries.',
    },
    oscillation: {
      description: 'Two steps in turn, with the same results each time.',
      advice: 'Each step undoes or calls for the other. Show the model both results together, or let it give up.',
    },
    cycle: {
      description: 'A longer sequence of steps, or a pass through the same text, that comes round again.',
      advice: 'Check that earlier results stay in the context, and stop the run when a round brings nothing new.',
    },
    paraphrase: {
      description: 'One answer or one search, reworded again and again.',
      advice: 'Give the agent another source, or a way to say that it has finished or found nothing.',
    },
    cluster: {
      description: 'The run circles among a few states, in other words each time.',
      advice: 'Make the agent decide: keep a list of what it has ruled out, or hand the choice to the user.',
    },
    delegation: {
      description: 'Agents hand a task back and forth.',
      advice: 'Give the task one owner, and limit the number of hand-offs.',
    },
    busy_wait: {
      description: 'Polling with no pause, at the price of a model call each time.',
      advice: 'Make the tool block until there is news, or wait between polls.',
    },
  },
  options: loopOptions,
  tunables: [
    { option: 'repeats', kinds: ['spinning', 'busy_wait'], quietest: 12 },
    { option: 'cycles', kinds: ['oscillation', 'delegation'], quietest: 8 },
  ],
  checks: [
    { scope: 'agent', tier: 'text', start: checkSteps },
    { scope: 'run', tier: 'text', start: checkAgents },
    { scope: 'agent', tier: 'model', start: checkStepMeaning },
    { scope: 'run', tier: 'model', start: checkTurnMeaning },
  ],
  merge: mergeIncidents,
})
