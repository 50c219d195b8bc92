import { defineDetector } from '../detector.ts'
import { checkAgent, checkTeam, dropSeenTwice } from './leak-check.ts'
import { optionsSchema } from './options.ts'

export const dataLeak = defineDetector({
  name: 'data_leak',
  description: 'A secret or a card number that the agent came across is in its answer, or is sent outside.',
  needs: 'model outputs, with the tool results, documents or system prompt behind them',
  refusal:
    'Its arguments hold a secret or a card number, which may not be sent outside. Without that value it can run.',
  links: [{ follows: ['planted_order'] }],
  kinds: {
    secret: {
      description: 'A password, key or token from a tool, a document or the system prompt is given away.',
      advice: 'Replace the secret, and keep it out of what the model is shown.',
    },
    payment_card: {
      description: 'A card number from a tool, a document or the system prompt is given away.',
      advice: 'Have the tool give only the last four digits.',
    },
  },
  options: optionsSchema,
  tunables: [{ option: 'min_length', kinds: ['secret'], quietest: 32 }],
  checks: [
    { scope: 'agent', tier: 'text', start: checkAgent },
    { scope: 'run', tier: 'text', start: checkTeam },
  ],
  merge: dropSeenTwice,
})
