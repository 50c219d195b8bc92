import { pathToFileURL } from 'node:url'
import type { Detector } from '../detectors/detector.ts'
import { builtInDetectors } from '../detectors/index.ts'
import { messageOf, UserError } from '../support/errors.ts'
import type { Settings } from './merge.ts'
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
  if (!Array.isArray(checks) || checks.length === 0) return 'it has no `checks`'
  return checks.map((check) => faultOfCheck(check, kinds)).find((fault) => fault !== undefined)
}

const SERVICE_FUNCTIONS = new Map([
  ['series', ['follows', 'check']],
  ['silence', ['afterMs', 'appliesTo', 'describe']],
])

function faultOfCheck(check: unknown, kinds: Settings): string | undefined {
  if (!isSettings(check)) return 'one of its `checks` is no object'
  const { scope, tier, start, on, kind } = check
  if (scope !== 'service') {
    const isWhole = (scope === 'agent' || scope === 'run') && (tier === 'text' || tier === 'model')
    return isWhole && typeof start === 'function'
      ? undefined
      : 'each of its `checks` needs a `scope` (agent or run), a `tier` (text or model) and a `start` function'
  }
  const needed = SERVICE_FUNCTIONS.get(String(on))
  if (!needed) return 'a check in `service` scope needs `on` (series or silence)'
  const missing = needed.find((name) => typeof check[name] !== 'function')
  if (missing) return `its check on ${on} has no \`${missing}\` function`
  return on === 'silence' && !Object.hasOwn(kinds, String(kind))
    ? 'the `kind` of its check on silence is not among its `kinds`'
    : undefined
}
