import { pathToFileURL } from 'node:url'
import type { Detector } from '../detectors/detector.ts'
import { builtInDetectors } from '../detectors/index.ts'
import { messageOf, UserError } from '../support/errors.ts'
import { isSettings } from './merge.ts'

/** Names become config keys, metric labels and JSON keys. */
const DETECTOR_NAME = /^[a-z][a-z0-9_]{0,63}$/

/** The detectors that the user's modules export by default, one or a list each. */
export async function loadPlugins(paths: readonly string[]): Promise<Detector[]> {
  const detectors: Detector[] = []
  for (const path of paths) {
    const loaded = await import(pathToFileURL(path).href).catch((error) => {
      throw new UserError(`Cannot load the detector module ${path}: ${messageOf(error)}`)
    })
    for (const candidate of [loaded.default].flat()) {
      const fault = faultOf(candidate)
      if (fault) throw new UserError(`${path} must export a detector by default, but ${fault}.`)
      detectors.push(candidate)
    }
  }
  return detectors
}

/** Ours, then the user's. */
export function withBuiltIn(custom: readonly Detector[]): Detector[] {
  const detectors = [...builtInDetectors, ...custom]
  const twice = detectors.find(({ name }, index) => detectors.findIndex((other) => other.name === name) < index)
  if (twice) throw new UserError(`Two detectors are named "${twice.name}". Give yours another name.`)
  return detectors
}

function faultOf(candidate: unknown): string | undefined {
  if (!isSettings(candidate)) return 'it exports no object'
  const { name, kinds, options, checks } = candidate
  if (typeof name !== 'string' || !DETECTOR_NAME.test(name)) return 'its `name` is not in lower case with underscores'
  if (!isSettings(kinds) || Object.keys(kinds).length === 0) return 'it has no `kinds`'
  if (!isSettings(options) || typeof options.safeExtend !== 'function') return 'its `options` is not a zod object'
  if (!Array.isArray(checks) || !checks.every(isCheck))
    return 'each of its `checks` needs a `scope` (agent or run), a `tier` (text or model) and a `start` function'
  return undefined
}

function isCheck(check: unknown): boolean {
  return (
    isSettings(check) &&
    (check.scope === 'agent' || check.scope === 'run') &&
    (check.tier === 'text' || check.tier === 'model') &&
    typeof check.start === 'function'
  )
}
