import { embed } from './embed.ts'
import { infer } from './inference.ts'
import { relevance } from './relevance.ts'

/** What a worker can do. Each task takes a model's description and a list of inputs, and answers each input. */
export const tasks = { embed, infer, relevance }

export type TaskName = keyof typeof tasks
export type SpecOf<T extends TaskName> = Parameters<(typeof tasks)[T]>[0]
export type InputOf<T extends TaskName> = Parameters<(typeof tasks)[T]>[1][number]
export type OutputOf<T extends TaskName> = Awaited<ReturnType<(typeof tasks)[T]>>[number]

export interface Request<T extends TaskName = TaskName> {
  readonly task: T
  readonly spec: SpecOf<T>
  readonly inputs: readonly InputOf<T>[]
}

export type Reply = { readonly outputs: unknown[] } | { readonly error: string }
