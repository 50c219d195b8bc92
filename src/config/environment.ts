import { distance } from 'fastest-levenshtein'
import { parse } from 'yaml'
import type { z } from 'zod'
import type { Logger } from '../support/log.ts'
import { type Settings, settingAt } from './merge.ts'
import { settingsOf } from './schema-walk.ts'

export type Environment = Readonly<Record<string, string | undefined>>

export interface Layer {
  /** Where these settings were written, for error messages. */
  readonly source: string
  readonly settings: Settings
}

const PREFIX = 'SPANWATCH_'
export const CONFIG_VARIABLE = `${PREFIX}CONFIG`
const MAX_TYPO_DISTANCE = 2

export function variableFor(path: readonly string[]): string {
  return PREFIX + path.join('_').toUpperCase()
}

/** `SPANWATCH_DETECTORS_LOOP_ENABLED` sets `detectors.loop.enabled`. A value that is not text is read as YAML. */
export function layersFromEnvironment(schema: z.ZodType, env: Environment, logger: Logger): Layer[] {
  const names = Object.keys(env).filter((name) => name.startsWith(PREFIX) && name !== CONFIG_VARIABLE && env[name])
  if (names.length === 0) return []
  const known = new Map([...settingsOf(schema)].map((setting) => [variableFor(setting.path), setting]))
  for (const setting of [...known.values()])
    if (setting.path.at(-1) === 'url') known.set(variableFor(setting.path.slice(0, -1)), setting)
  return names.flatMap((name) => {
    const setting = known.get(name)
    if (setting) return { source: name, settings: settingAt(setting.path, readValue(env[name] ?? '', setting.schema)) }
    // No error: Kubernetes sets variables with this prefix for a service of this name.
    const meant = [...known.keys()].find((other) => distance(other, name) <= MAX_TYPO_DISTANCE)
    if (meant) logger.warn(`${name} is not a setting, and is ignored. Did you mean ${meant}?`)
    return []
  })
}

function readValue(text: string, schema: z.ZodType): unknown {
  if (!/^[[{]/.test(text) && schema.safeParse(text).success) return text
  try {
    const value: unknown = parse(text, { logLevel: 'error' })
    if (schema.safeParse(value).success) return value
    return [text, text.split(',')].find((reading) => schema.safeParse(reading).success) ?? value
  } catch {
    return text
  }
}
