import { digest } from '../support/hash.ts'
import { getOrCreate } from '../support/maps.ts'

/** A conversation's id, with the services whose spans name it. */
export interface Conversation {
  readonly id: string
  readonly services: readonly string[]
}

export const SHORTEST_UNIQUE_ID = 16
/** As in `conversation-12`: they make an id longer, but no rarer. */
const LEADING_WORDS = /^(?:[a-z]+[-_:])+/
const LOOKED_AT = 256

/** Whether the id is too long for unrelated services to have chosen it by chance. */
export function isUnique(conversationId: string): boolean {
  return conversationId.slice(0, LOOKED_AT).replace(LEADING_WORDS, '').length >= SHORTEST_UNIQUE_ID
}

/** Traces that share a key are one conversation. A short id has a key in each service, and one trace can link them. */
export function keysOf({ id, services }: Conversation): string[] {
  const scopes = isUnique(id) ? [''] : services
  return scopes.map((scope) => digest(`${scope}\n${id}`))
}

/** Sorts what belongs to conversations, such as traces, into one list for each conversation, keeping its order. */
export function byConversation<Item>(items: readonly Item[], conversationOf: (item: Item) => Conversation): Item[][] {
  const parents = new Map<string, string>()
  const rootOf = (key: string): string => {
    let root = key
    for (let parent = parents.get(root); parent !== undefined; parent = parents.get(root)) root = parent
    if (root !== key) parents.set(key, root)
    return root
  }
  const keyed = items.map((item) => {
    const [key = '', ...others] = keysOf(conversationOf(item))
    for (const other of others) if (rootOf(other) !== rootOf(key)) parents.set(rootOf(other), rootOf(key))
    return { item, key }
  })
  const groups = new Map<string, Item[]>()
  for (const { item, key } of keyed) getOrCreate(groups, rootOf(key), () => []).push(item)
  return [...groups.values()]
}

/** The services of all of them, each once. */
export function servicesOf(members: readonly Pick<Conversation, 'services'>[]): string[] {
  return [...new Set(members.flatMap(({ services }) => services))].sort()
}
