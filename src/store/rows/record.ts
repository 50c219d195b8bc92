/** What the rows of spans and of log records have in common. */
import { type EntityRef, type LogRecord, type Resource, type Scope, type Span, serviceOf } from '../../otlp/types.ts'
import { restoreAttributes, storeAttributes } from './values.ts'

/** A 64-bit number: written as a `bigint`, and read as text, which JSON.parse does not round. */
export type Int64 = bigint | string

/** Fields that are nearly always absent. They share the `rare` column, as JSON. */
export interface Rare {
  dropped?: number
  resourceDropped?: number
  scopeDropped?: number
  entityRefs?: EntityRef[]
  droppedEvents?: number
  droppedLinks?: number
  eventsDropped?: number[]
  linksDropped?: number[]
  /** The start and end, where `start_time` and `duration` cannot hold them. */
  times?: [string, string]
  /** The whole row, where it has a lone surrogate: UTF-8 cannot hold one, so the other columns show U+FFFD. */
  original?: string
}

export function rareText(rare: Rare): string {
  const text = JSON.stringify(rare)
  return text === '{}' ? '' : text
}

export function parseRare(text: string): Rare {
  return text === '' ? {} : (JSON.parse(text) as Rare)
}

export function sharedRare({ droppedAttributesCount, resource, scope }: Span | LogRecord): Rare {
  return {
    dropped: droppedAttributesCount || undefined,
    resourceDropped: resource.droppedAttributesCount || undefined,
    scopeDropped: scope.droppedAttributesCount || undefined,
    entityRefs: resource.entityRefs.length > 0 ? resource.entityRefs : undefined,
  }
}

/** The columns that hold the resource and the scope. */
export interface OriginColumns {
  service: string
  resource_keys: string[]
  resource_values: string[]
  resource_types: string
  resource_schema_url: string
  scope_name: string
  scope_version: string
  scope_schema_url: string
  scope_keys: string[]
  scope_values: string[]
  scope_types: string
}

export function isOriginColumn(name: string): boolean {
  return /^(?:service$|resource_|scope_)/.test(name)
}

export function originColumns(resource: Resource, scope: Scope): OriginColumns {
  const ofResource = storeAttributes(resource.attributes)
  const ofScope = storeAttributes(scope.attributes)
  return {
    service: serviceOf(resource),
    resource_keys: ofResource.keys,
    resource_values: ofResource.values,
    resource_types: ofResource.types,
    resource_schema_url: resource.schemaUrl,
    scope_name: scope.name,
    scope_version: scope.version,
    scope_schema_url: scope.schemaUrl,
    scope_keys: ofScope.keys,
    scope_values: ofScope.values,
    scope_types: ofScope.types,
  }
}

/** The row as it was written, and its rare fields. */
export function exactRow<Row extends { rare: string }>(stored: Row): { row: Row; rare: Rare } {
  const rare = parseRare(stored.rare)
  if (rare.original === undefined) return { row: stored, rare }
  const row = { ...stored, ...JSON.parse(rare.original) } as Row
  return { row, rare: parseRare(row.rare) }
}

function interned<T>(known: Map<string, T>, identity: unknown[], create: () => T): T {
  const key = JSON.stringify(identity)
  const value = known.get(key) ?? create()
  known.set(key, value)
  return value
}

/** Gives the records of one read the same object for the same resource or scope, as a decoded export has. */
export class Origins {
  private readonly resources = new Map<string, Resource>()
  private readonly scopes = new Map<string, Scope>()

  resource(row: OriginColumns, { resourceDropped = 0, entityRefs = [] }: Rare): Resource {
    const { resource_keys: keys, resource_values: values, resource_types: types, resource_schema_url: schemaUrl } = row
    return interned(this.resources, [keys, values, types, schemaUrl, resourceDropped, entityRefs], () => ({
      attributes: restoreAttributes(keys, values, types),
      droppedAttributesCount: resourceDropped,
      entityRefs,
      schemaUrl,
    }))
  }

  scope(row: OriginColumns, { scopeDropped = 0 }: Rare): Scope {
    const { scope_keys: keys, scope_values: values, scope_types: types } = row
    const { scope_name: name, scope_version: version, scope_schema_url: schemaUrl } = row
    return interned(this.scopes, [keys, values, types, name, version, schemaUrl, scopeDropped], () => ({
      name,
      version,
      attributes: restoreAttributes(keys, values, types),
      droppedAttributesCount: scopeDropped,
      schemaUrl,
    }))
  }
}
