/** Those that need no setting. Each is also a column of `traces` and `findings`. */
export const BUILT_IN_DIMENSIONS = ['version', 'environment', 'model', 'prompt', 'user', 'tenant'] as const

export type BuiltInDimension = (typeof BUILT_IN_DIMENSIONS)[number]

/**
 * What runs are told apart by: the built-in dimensions, and those that `mapping.dimensions` names. One that is unknown
 * is absent. `prompt` is a digest of the system prompt.
 */
export type Dimensions = Readonly<Partial<Record<BuiltInDimension, string>> & Record<string, string>>

export const NO_DIMENSIONS: Dimensions = Object.freeze({})

export function isBuiltInDimension(name: string): name is BuiltInDimension {
  return BUILT_IN_DIMENSIONS.some((builtIn) => builtIn === name)
}

/** Empty where it is unknown. */
export function dimensionOf(dimensions: Dimensions, name: string): string {
  return Object.hasOwn(dimensions, name) ? (dimensions[name] ?? '') : ''
}

/** Whether each wanted value is there. An empty one asks for a dimension that is unknown. */
export function hasDimensions(dimensions: Dimensions, wanted: Dimensions = NO_DIMENSIONS): boolean {
  return Object.entries(wanted).every(([name, value]) => dimensionOf(dimensions, name) === value)
}
