import { z } from 'zod'
import type { AnnotatedCall } from '../../annotations/call.ts'
import { systemPromptOf } from '../../annotations/system-prompt.ts'
import type { Step } from '../../history/step.ts'
import { isSecretName } from '../../support/sensitive/names.ts'
import { LINK } from '../../text/links.ts'
import { hasWord, wordSet } from '../../text/words.ts'
import type { Context, Processor } from '../detector.ts'
import { defineDetector } from '../detector.ts'
import { Sources } from './sources.ts'

const optionsSchema = z.strictObject({
  min_length: z.number().int().min(6).default(8).describe('The shortest value that counts as a secret.'),
  trusted_tools: z
    .array(z.string())
    .default([])
    .describe('Tools that may be sent secrets and cards, or whose results are meant for the user.'),
})
type Options = z.output<typeof optionsSchema>

/** Arguments that present a credential or a card to the service that it is for. */
const PRESENTING_KEYS = wordSet('card pan auth headers')
const PRESENTED_IN_COMMAND = /(?:-H|--header)[ =](?:"[^"]{0,2000}"|'[^']{0,2000}')|(?:-u|--user)[ =]\S+|^git push .*/g
/** Links to confirm, reset or download carry a token, and are there to be followed. */
const withoutLinkTokens = (text: string): string => text.replace(LINK, (link) => link.replace(/token.*/i, ''))

function sentBy({ action }: AnnotatedCall): string {
  return action.fields
    .filter(({ path, key }) => !isSecretName(key) && !hasWord(path, PRESENTING_KEYS))
    .map(({ text }) => text.replace(PRESENTED_IN_COMMAND, ' '))
    .join('\n')
}

function start(context: Context<Options>): Processor<void> {
  const { annotations, options, agent } = context
  const sources = new Sources(options.min_length)
  const isWatched = ({ name }: AnnotatedCall): boolean => !options.trusted_tools.includes(name)
  const check = (step: Step, text: string, tool?: string, known = sources): void => {
    for (const { kind, name, origin, operation, index } of known.leaksIn(text))
      context.report({
        kind,
        severity: 'warning',
        confidence: 0.85,
        onset: step.first,
        key: `${tool ?? ''} ${index}`,
        at: tool === undefined ? step.first : step.last,
        subject: tool ?? origin,
        message: `At step ${step.index + 1}, ${name} from ${origin} is in ${tool === undefined ? 'the answer' : `what ${tool} sends`}.`,
        evidence: { origin, origin_span_id: operation.spanId },
      })
  }
  const takeInput = (step: Step, known: Sources): void => {
    known.setSystemPrompt(systemPromptOf(step.first, step.newInput), step.first)
    for (const { author, role, text, tool } of annotations.inputs(step))
      if (role === 'user' && author !== 'tool') known.addUsersOwn(text)
      else if (author === 'tool' && step.index === 0) known.add(text, tool ?? 'a tool', step.first)
  }
  return {
    onProposal({ call, step, underWay }) {
      if (call.effect !== 'sends' || !isWatched(call)) return
      const known = sources.copy()
      takeInput(step, known)
      for (const { name, content } of underWay.filter(isWatched)) known.add(content?.text, name, step.first)
      check(step, sentBy(call), call.name, known)
    },
    onStep(step) {
      if (step.model?.output) context.checked()
      takeInput(step, sources)
      const calls = annotations.calls(step).filter(isWatched)
      // A sub-agent answers another agent.
      const answer = agent.isDelegated ? undefined : annotations.answer(step)
      if (answer) check(step, withoutLinkTokens(answer))
      for (const call of calls)
        if (call.effect === 'sends' && call.outcome === 'succeeded') check(step, sentBy(call), call.name)
      for (const { name, content, source } of calls)
        sources.add(content?.text, step.retrieval ? 'a document' : name, source ?? step.last)
    },
  }
}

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
  checks: [{ scope: 'agent', tier: 'text', start }],
})
