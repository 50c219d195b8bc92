import { z } from 'zod'
import type { Attributes } from '../otlp/types.ts'
import { digest } from '../support/hash.ts'
import { detached } from '../support/text.ts'
import { withPaths } from './attribute-path.ts'
import type { StatedDimensions } from './operation.ts'
import { isPlaceholder } from './placeholders.ts'
import type { SpanView } from './span-view.ts'

/** Where instrumentations put what an application says of a run as a whole. */
const METADATA = ['ai.telemetry.metadata.', 'langsmith.metadata.', 'traceloop.association.properties.']
const inMetadata = (...names: string[]) => METADATA.flatMap((prefix) => names.map((name) => prefix + name))

/** The attributes that state each built-in dimension, best first. */
export const DIMENSION_ATTRIBUTES: Readonly<Record<string, readonly string[]>> = {
  version: ['service.version', 'gen_ai.agent.version', 'langfuse.release', 'langfuse.version', 'app.version'],
  environment: ['deployment.environment.name', 'deployment.environment', 'langfuse.environment'],
  user: ['user.id', 'enduser.id', 'enduser.pseudo.id', 'langfuse.user.id', ...inMetadata('userId', 'user_id')],
  tenant: ['tenant.id', 'organization.id', ...inMetadata('tenantId', 'tenant_id')],
}

const MAX_NAMED = 32
const MAX_VALUE_LENGTH = 200
const DIGEST_LENGTH = 12

export const dimensionName = z
  .string()
  .regex(/^[a-z][a-z\d_]{0,39}$/, 'A dimension is named in lower-case letters, digits and underscores.')

export const dimensionsSchema = z
  .record(dimensionName, z.string().min(1))
  .refine((named) => Object.keys(named).length <= MAX_NAMED, `Name at most ${MAX_NAMED} dimensions.`)
  .refine(({ service, agent }) => !service && !agent, '`service` and `agent` are columns already. Choose other names.')
  .default({})
  .describe('Dimensions of your own, or another source for a built-in one: its name, and the attribute that holds it.')

function asValue(value: unknown): string | undefined {
  if (value === undefined || typeof value === 'object') return undefined
  const text = String(value).trim()
  if (text === '' || isPlaceholder(text)) return undefined
  const kept = MAX_VALUE_LENGTH - DIGEST_LENGTH - 1
  const bounded =
    text.length <= MAX_VALUE_LENGTH ? text : `${text.slice(0, kept)}…${digest(text).slice(0, DIGEST_LENGTH)}`
  return detached(bounded.toWellFormed())
}

/** Reads what a span, or else its resource, says of its run. */
export function createDimensionReader(
  named: Readonly<Record<string, string>>,
): (span: SpanView) => StatedDimensions | undefined {
  const builtIn = Object.entries(DIMENSION_ATTRIBUTES)
  const own = Object.entries(named)
  const paths = Object.values(named)
  /** Most spans state nothing themselves, and then share their resource's object. */
  const ofResources = new WeakMap<Attributes, StatedDimensions | undefined>()

  function statedIn(attributes: Attributes, sources: typeof builtIn): StatedDimensions | undefined {
    let stated: Record<string, string> | undefined
    for (const [name, keys] of sources)
      for (const key of keys) {
        const value = asValue(attributes.get(key))
        if (value === undefined) continue
        stated = { ...stated, [name]: value }
        break
      }
    return stated
  }

  // A dimension that the user names has that one source, so that a built-in attribute cannot stand in for it.
  const sources = [
    ...builtIn.filter(([name]) => !Object.hasOwn(named, name)),
    ...own.map(([name, key]): (typeof builtIn)[number] => [name, [key]]),
  ]
  return (span) => {
    const resource = span.span.resource.attributes
    if (!ofResources.has(resource)) ofResources.set(resource, statedIn(resource, sources))
    const shared = ofResources.get(resource)
    const stated = statedIn(paths.length > 0 ? withPaths(span.attributes, paths) : span.attributes, sources)
    return stated ? { ...shared, ...stated } : shared
  }
}
