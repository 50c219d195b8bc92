import { readdirSync, readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { packagePath } from '../../src/support/paths.ts'
import { code, table } from './markdown.ts'

interface Group {
  type: 'attribute_group' | 'event' | 'span' | 'metric'
  brief: string
  name?: string
  metric_name?: string
  instrument?: string
  unit?: string
  attributes?: { id?: string; ref?: string; type?: string; brief?: string }[]
}

const groups: Group[] = readdirSync(packagePath('semconv'))
  .filter((file) => file.endsWith('.yaml'))
  .sort()
  .flatMap((file) => parse(readFileSync(packagePath(`semconv/${file}`), 'utf8')).groups ?? [])

const ofType = (type: Group['type']): Group[] => groups.filter((group) => group.type === type)
const labelsOf = (metric: Group): string[] => (metric.attributes ?? []).map(({ ref = '' }) => ref)
const keyOf = (name = ''): string =>
  name.replace(/^spanwatch\./, '').replace(/[._](\w)/g, (_, letter: string) => letter.toUpperCase())

export function semconvConstants(): string {
  const ids = ofType('attribute_group').flatMap((group) => group.attributes?.map(({ id = '' }) => id) ?? [])
  const named = (names: string[]): string => names.map((name) => `  ${keyOf(name)}: '${name}',`).join('\n')
  const metrics = (instrument: string): string =>
    ofType('metric')
      .filter((metric) => metric.instrument === instrument)
      .map((metric) => {
        const { metric_name: name, unit, brief: description } = metric
        return `  ${keyOf(name)}: ${JSON.stringify({ name, unit, description, labels: labelsOf(metric) })},`
      })
      .join('\n')
  const constant = (name: string, body: string): string => `export const ${name} = {\n${body}\n} as const\n`
  return [
    '// Generated from semconv/ by `npm run generate`.\n',
    constant('ATTRIBUTES', named(ids.filter((id) => id.startsWith('spanwatch.')))),
    constant('EVENTS', named(ofType('event').map(({ name = '' }) => name))),
    constant('COUNTERS', metrics('counter')),
    constant('GAUGES', metrics('gauge')),
  ].join('\n')
}

export function attributeTables(): string {
  return ofType('attribute_group')
    .map(({ brief, attributes = [] }) => {
      const rows = attributes.map(({ id = '', type = '', brief = '' }) => [code(id), code(type), brief])
      return `${brief}\n\n${table(['Attribute', 'Type', 'Meaning'], rows)}`
    })
    .join('\n\n')
}

export function metricTable(): string {
  const rows = ofType('metric').map((metric) => {
    const name = metric.metric_name ?? ''
    const inPrometheus = name.replaceAll('.', '_') + (metric.instrument === 'counter' ? '_total' : '')
    return [code(name), code(inPrometheus), labelsOf(metric).map(code).join(', '), metric.brief]
  })
  return table(['OTLP', 'Prometheus', 'Labels', 'Meaning'], rows)
}
