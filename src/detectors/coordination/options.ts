import { z } from 'zod'

const count = (least: number, value: number) => z.int().min(least).default(value)

export const optionsSchema = z.strictObject({
  echo_turns: count(4, 6).describe('Turns in a row with nothing new that make an `echo`.'),
  chain_length: count(2, 3).describe('How often a task is passed on before it is `passed_down`.'),
  duplicate_agents: count(2, 3).describe('Agents with the same work that make a warning.'),
  duplicate_share: z
    .number()
    .gt(0)
    .max(1)
    .default(0.75)
    .describe("The share of an agent's calls that others had made, from which its work is the same."),
  max_agents: count(2, 50).describe('The most sub-agents in a trace. Twice as many, where none starts another.'),
})

export type Options = z.output<typeof optionsSchema>
