import { z } from 'zod'
import { sectionsSchema } from '../../src/config/schema.ts'
import { bare, type Setting, settingsOf } from '../../src/config/schema-walk.ts'
import type { Detector } from '../../src/detectors/detector.ts'
import { code, table } from './markdown.ts'

const LONGEST_DEFAULT = 70

/** The settings, and those of the items of lists and maps. */
function* withItems(schema: z.ZodType, prefix: readonly string[] = []): Generator<Setting> {
  for (const setting of settingsOf(schema, prefix)) {
    yield setting
    const inner = bare(setting.schema)
    const isList = inner instanceof z.ZodArray
    const item = (isList ? inner.element : inner instanceof z.ZodRecord ? inner.valueType : undefined) as z.ZodType
    if (item && bare(item) instanceof z.ZodObject) yield* withItems(item, [...setting.path, isList ? 'N' : 'NAME'])
  }
}

function rowOf({ path, schema }: Setting): string[] {
  const inner = bare(schema)
  const { data } = schema.safeParse(undefined)
  const text = typeof data === 'string' ? data : (JSON.stringify(data) ?? '')
  const choices = inner instanceof z.ZodEnum ? ` One of ${inner.options.map(String).map(code).join(', ')}.` : ''
  const shown = text.length > LONGEST_DEFAULT ? 'built in' : text && code(text)
  return [code(path.join('.')), shown, (schema.description ?? inner.description ?? '') + choices]
}

function settingsTable(settings: Iterable<Setting>): string {
  return table(['Setting', 'Default', 'Meaning'], [...settings].map(rowOf))
}

export function configTables(): string {
  const sections = new Map<string, Setting[]>()
  for (const setting of withItems(sectionsSchema)) {
    const title = setting.path.length > 1 ? code(setting.path[0] ?? '') : 'Top level'
    sections.set(title, [...(sections.get(title) ?? []), setting])
  }
  return [...sections].map(([title, settings]) => `### ${title}\n\n${settingsTable(settings)}`).join('\n\n')
}

export function optionTable(detector: Detector): string {
  return settingsTable(withItems(detector.options))
}

export function kindTable(detector: Detector): string {
  const rows = Object.entries(detector.kinds).map(([kind, { description, advice }]) => [
    code(kind),
    description,
    advice,
  ])
  return table(['Kind', 'Meaning', 'What to try'], rows)
}
