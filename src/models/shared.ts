import { type Models, ModelUnavailableError } from './types.ts'

type Task = Exclude<keyof Models, 'embeddingModel' | 'spill' | 'keepStep'>

/** How a thread reaches the models of another, so that each is loaded once. */
export type AskModels = (task: Task, inputs: readonly unknown[]) => Promise<unknown[]>

export function answerWith(models: Models): AskModels {
  return (task, inputs) => models[task](inputs as never)
}

export function sharedModels(ask: AskModels, embeddingModel: string, areOn: boolean): Models {
  /** With models off, the first refusal stands for all. */
  let refusal: Promise<unknown[]> | undefined
  const doing =
    <Output>(task: Task) =>
    (inputs: readonly unknown[]): Promise<Output[]> => {
      const outputs = refusal ?? ask(task, inputs).catch(rethrow)
      if (!areOn) refusal = outputs
      return outputs as Promise<Output[]>
    }
  return {
    embeddingModel,
    embed: doing('embed'),
    embedMultilingual: doing('embedMultilingual'),
    relevance: doing('relevance'),
    infer: doing('infer'),
  }
}

/** An error loses its class between threads. */
function rethrow(error: Error): never {
  throw error.name === ModelUnavailableError.name ? new ModelUnavailableError(error.message) : error
}
