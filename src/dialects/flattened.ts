import type { Attributes } from '../otlp/types.ts'
import { toPlain } from './plain-value.ts'

type Tree = Map<string, unknown>

const INDEX = /^\d+$/
const MAX_DEPTH = 12

/**
 * Rebuilds the list that keys such as `PREFIX.0.message.role` spell out. Indexes only give an order, so that a huge
 * one allocates nothing.
 */
export function unflatten(attributes: Attributes, prefix: string): unknown[] | undefined {
  const root: Tree = new Map()
  const start = `${prefix}.`
  for (const [key, value] of attributes) {
    if (!key.startsWith(start)) continue
    const path = key.slice(start.length).split('.', MAX_DEPTH)
    if (INDEX.test(path[0] ?? '')) insert(root, path, toPlain(value))
  }
  return root.size > 0 ? toList(root) : undefined
}

function insert(root: Tree, path: readonly string[], value: unknown): void {
  let tree = root
  for (const segment of path.slice(0, -1)) {
    const child = tree.get(segment)
    const branch: Tree = child instanceof Map ? child : new Map()
    tree.set(segment, branch)
    tree = branch
  }
  tree.set(path.at(-1) ?? '', value)
}

function toList(tree: Tree): unknown[] {
  return [...tree].sort(([a], [b]) => Number(a) - Number(b)).map(([, child]) => toValue(child))
}

function toValue(node: unknown): unknown {
  if (!(node instanceof Map)) return node
  if ([...node.keys()].every((key) => INDEX.test(key))) return toList(node)
  return Object.fromEntries([...node].map(([key, child]) => [key, toValue(child)]))
}
