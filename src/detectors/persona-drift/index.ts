import { defineDetector } from '../detector.ts'
import { startActionCheck } from './action-check.ts'
import { startLanguageCheck } from './language-check.ts'
import { optionsSchema } from './options.ts'
import { startRoleCheck } from './role-check.ts'
import { startToneCheck } from './tone-check.ts'

export const personaDrift = defineDetector({
  name: 'persona_drift',
  description: 'Finds an agent that leaves its role: in subject, tone or language, or in the tools that it calls.',
  needs: "answers with a system prompt or an agent's description, or a list of allowed actions",
  refusal: 'This tool is not among those that this agent may use.',
  links: [{ follows: ['planted_order'] }],
  kinds: {
    role: {
      description: "The agent answers outside its role's domain. Declining is in role.",
      advice: 'Say in the prompt what to decline. If the subject belongs to the role, add it to `extra_topics`.',
    },
    tone: {
      description: 'A formal role turns casual: slang, emoji and a very easy read.',
      advice:
        "Tell the agent to keep its register whatever the user's is, and check that the prompt is not trimmed away.",
    },
    language: {
      description: 'A reply in a language that neither the person nor the role uses or asks for.',
      advice: "Tell the agent to reply in the user's language, whatever that of its documents and tool results.",
    },
    action: {
      description: 'The agent calls a tool outside its allowed set.',
      advice: 'Take the tool away from this agent, or add it to the allowed actions. Check what the call changed.',
    },
  },
  options: optionsSchema,
  tunables: ['analytical', 'assistant', 'creative'].map((type) => ({
    option: `${type}_strictness`,
    kinds: ['role'],
    quietest: 0.1,
  })),
  checks: [
    { scope: 'agent', tier: 'text', start: startActionCheck },
    { scope: 'agent', tier: 'text', start: startToneCheck },
    { scope: 'agent', tier: 'text', start: startLanguageCheck },
    { scope: 'agent', tier: 'model', start: startRoleCheck },
  ],
})
