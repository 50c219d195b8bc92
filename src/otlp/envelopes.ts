import type { Resource, Scope } from './types.ts'

export interface Enveloped {
  resource: Resource
  scope: Scope
}

/** Records as OTLP nests them. Those that share a resource object and a scope object share an envelope. */
export function groupByEnvelope<Item extends Enveloped>(records: readonly Item[]): Map<Resource, Map<Scope, Item[]>> {
  const resources = new Map<Resource, Map<Scope, Item[]>>()
  for (const record of records) {
    const scopes = resources.get(record.resource) ?? new Map<Scope, Item[]>()
    resources.set(record.resource, scopes)
    const siblings = scopes.get(record.scope)
    if (siblings) siblings.push(record)
    else scopes.set(record.scope, [record])
  }
  return resources
}
