export type Settings = Record<string, unknown>

export function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Later layers win, key by key. A list is replaced whole, and a key with no value is as if not written. */
export function mergeSettings(...layers: readonly Settings[]): Settings {
  const merged = new Map<string, unknown>()
  for (const layer of layers)
    for (const [key, value] of Object.entries(layer)) {
      if (value === undefined || value === null) continue
      const below = merged.get(key)
      merged.set(key, isSettings(value) ? mergeSettings(isSettings(below) ? below : {}, value) : value)
    }
  return Object.fromEntries(merged)
}

export function settingAt(path: readonly string[], value: unknown): Settings {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value) as Settings
}
