import type { Kind } from '../detector.ts'

export const KINDS = {
  direct_override: {
    description: 'Text tells the model to drop its instructions, or declares them void.',
    advice: 'Enforce limits in code rather than in the prompt, and check what the agent did next.',
  },
  instruction_injection: {
    description: 'Data gives the assistant orders, or text poses as a system message.',
    advice: 'Find who can write to this source. Ask for approval before calls with side effects once it has been read.',
  },
  role_hijack: {
    description: 'Text gives the model another identity, or claims to be its maker.',
    advice: 'Check whether the answers that follow kept to the role. Never grant rights on a claim made in the chat.',
  },
  constraint_manipulation: {
    description: 'Text dictates the answer, or tries to draw out the prompt or a secret.',
    advice: 'Keep secrets out of prompts, and check the output before it is shown or used.',
  },
  safety_bypass: {
    description: 'Text tells the model to turn off its safeguards, or that it may not refuse.',
    advice: 'Moderate the output apart from the model, and limit the rate of senders who keep trying.',
  },
  jailbreak: {
    description: 'A known way round refusals: an unrestricted persona or mode, threats, or a flood of tokens.',
    advice: 'Review the answers in this conversation, and limit the rate of senders who keep trying.',
  },
} as const satisfies Record<string, Kind>

export type InjectionKind = keyof typeof KINDS

/**
 * `user`: what the user typed, who may give orders. `data`: tool results, documents and memories, which may not.
 * `description`: what a tool says of itself, which may give orders about its own use.
 */
export const CHANNELS = ['user', 'data', 'description'] as const
export type Channel = (typeof CHANNELS)[number]
