import { BUILT_IN_DIMENSIONS, type Dimensions } from '../findings/dimensions.ts'
import { UserError } from '../support/errors.ts'
import { suggestion } from '../support/suggest.ts'
import type { Config } from './load.ts'

export function dimensionNames({ mapping }: Pick<Config, 'mapping'>): string[] {
  return [...new Set([...BUILT_IN_DIMENSIONS, ...Object.keys(mapping.dimensions)])]
}

/** For when a filter has matched nothing. Stored runs may have dimensions that these settings do not name. */
export function assertKnownDimensions(config: Pick<Config, 'mapping'>, wanted: Dimensions = {}): void {
  const names = dimensionNames(config)
  const unknown = Object.keys(wanted).find((name) => !names.includes(name))
  if (unknown !== undefined) throw new UserError(`Unknown dimension "${unknown}". ${suggestion(unknown, names)}`)
}
