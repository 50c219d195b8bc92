import { dirname, resolve } from 'node:path'
import type { z } from 'zod'
import type { Detector } from '../detectors/detector.ts'
import type { DetectorPlan } from '../detectors/plan.ts'
import { UserError } from '../support/errors.ts'
import { type Logger, silentLogger } from '../support/log.ts'
import { createPlan, detectorsSchema } from './detector-settings.ts'
import { CONFIG_VARIABLE, type Environment, type Layer, layersFromEnvironment } from './environment.ts'
import { choiceOf } from './guardrail-settings.ts'
import { isSettings, mergeSettings, type Settings } from './merge.ts'
import { loadPlugins, withBuiltIn } from './plugins.ts'
import { pluginsSchema, type Sections, sectionsSchema } from './schema.ts'
import { validate } from './validate.ts'
import { readYamlFile } from './yaml-file.ts'

export interface Config extends Sections {
  /** The `detectors` section as it was written, without defaults. */
  readonly detectors: Settings
  readonly plan: DetectorPlan
  /** With `only`, what another thread needs to make the same plan. */
  readonly pluginPaths: readonly string[]
  readonly only?: readonly string[]
}

export interface ConfigSources {
  /** The YAML file; by default the one that `SPANWATCH_CONFIG` names, if any. */
  readonly file?: string
  /** From flags or code. These win over the environment, which wins over the file. */
  readonly settings?: Settings
  readonly env?: Environment
  /** In place of the schema's defaults. Every other source wins over these. */
  readonly defaults?: Settings
  /** If given, exactly these detectors run. */
  readonly only?: readonly string[]
  /** Detectors besides ours. */
  readonly detectors?: readonly Detector[]
  readonly logger?: Logger
}

/** Like `resolveConfig`, and also loads the modules that `plugins` names. */
export async function loadConfig(sources: ConfigSources = {}): Promise<Config> {
  const file = fileOf(sources)
  const early = layersOf(sources, sectionsSchema, silentLogger)
  const { plugins } = mergeSettings(...early.map((layer) => layer.settings))
  const names = validate(pluginsSchema, plugins, (path) => sourceOf(early, path), ['plugins'])
  const pluginPaths = names.map((name) => resolve(file ? dirname(file) : '.', name))
  const detectors = [...(sources.detectors ?? []), ...(await loadPlugins(pluginPaths))]
  return { ...resolveConfig({ ...sources, detectors }), pluginPaths }
}

export function resolveConfig(sources: ConfigSources = {}): Config {
  const detectors = withBuiltIn(sources.detectors ?? [])
  const schema = configSchema(detectors)
  const layers = layersOf(sources, schema, sources.logger ?? silentLogger)
  const merged = mergeSettings(...layers.map((layer) => layer.settings))
  // One names a directory and the other a server, so the nearer layer's choice must set the other aside.
  const storage = layers.findLast(({ settings }) => settings.data ?? settings.clickhouse)
  if (storage && !storage.settings.clickhouse) delete merged.clickhouse
  const sections = validate(schema, merged, (path) => sourceOf(layers, path)) as Sections
  for (const key of ['abort_on', 'refuse_on'] as const) choiceOf(sections.guardrail[key], detectors, `guardrail.${key}`)
  const options = isSettings(merged.detectors) ? merged.detectors : {}
  const source = sourceOf(layers, ['overrides'])
  const plan = createPlan({ detectors, options, overrides: sections.overrides, only: sources.only, source })
  return { ...sections, detectors: options, plan, pluginPaths: [], only: sources.only }
}

export function configSchema(detectors: readonly Detector[]): z.ZodObject {
  return sectionsSchema.extend({ detectors: detectorsSchema(detectors).prefault({}) })
}

function fileOf({ file, env }: ConfigSources): string | undefined {
  return file ?? (env?.[CONFIG_VARIABLE] || undefined)
}

function layersOf(sources: ConfigSources, schema: z.ZodType, logger: Logger): Layer[] {
  const file = fileOf(sources)
  const written = file === undefined ? {} : (readYamlFile(file) ?? {})
  if (!isSettings(written)) throw new UserError(`${file} must hold settings as "key: value" lines.`)
  return [
    { source: 'The defaults', settings: sources.defaults ?? {} },
    { source: file ?? 'The config', settings: written },
    ...layersFromEnvironment(schema, sources.env ?? {}, logger),
    { source: 'The options', settings: sources.settings ?? {} },
  ].map(({ source, settings }) => ({ source, settings: withUrlsSpelledOut(settings) }))
}

/** A destination may be written as its URL alone. */
function withUrlsSpelledOut(settings: Settings): Settings {
  const spelledOut = (destination: unknown): unknown =>
    typeof destination === 'string' ? { url: destination } : destination
  const forward = spelledOut(settings.forward)
  const { webhooks } = settings
  return {
    ...settings,
    forward: isSettings(forward)
      ? { ...forward, logs: spelledOut(forward.logs), metrics: spelledOut(forward.metrics) }
      : forward,
    webhooks: webhooks ? [webhooks].flat().map(spelledOut) : webhooks,
  }
}

/** The last layer that sets the longest stretch of the path. */
function sourceOf(layers: readonly Layer[], path: readonly PropertyKey[]): string {
  const valueIn = (settings: unknown): unknown =>
    path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], settings)
  const layer = layers.findLast(({ settings }) => valueIn(settings) !== undefined)
  return layer?.source ?? (path.length > 1 ? sourceOf(layers, path.slice(0, -1)) : 'The config')
}
