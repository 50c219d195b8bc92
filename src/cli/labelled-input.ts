import { addMarks, type Labels, readLabels } from '../offline/evaluate/labels.ts'
import type { Store } from '../store/index.ts'
import type { CommandContext, CommonOptions } from './context.ts'
import { withStore } from './store.ts'

export interface LabelOptions extends CommonOptions {
  readonly labels?: string
}

/**
 * Gives `use` the labels from `--labels` and from the marks on stored findings. Storage is opened when no files are
 * named, or when a flag names it too.
 */
export function withLabels<T>(
  context: CommandContext,
  files: readonly string[],
  options: LabelOptions,
  use: (labels: Labels, storedInput: Store | undefined) => Promise<T>,
): Promise<T> {
  const detectors = context.config.plan.detectors.map(({ name }) => name)
  const labels: Labels = options.labels === undefined ? new Map() : readLabels(options.labels, detectors)
  if (files.length > 0 && options.data === undefined && options.clickhouse === undefined) return use(labels, undefined)
  return withStore(context, async (store) => {
    addMarks(labels, await store.marks.list())
    return use(labels, files.length === 0 ? store : undefined)
  })
}
