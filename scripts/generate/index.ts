// Writes what is derived: constants from semconv/, and the docs' tables and examples. With --check it writes nothing,
// and fails if any of it is out of date. The examples run the built program.
import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { builtInDetectors } from '../../src/detectors/index.ts'
import { packagePath } from '../../src/support/paths.ts'
import { accuracyTable } from './accuracy.ts'
import { code, table } from './markdown.ts'
import { attributeTables, metricTable, semconvConstants } from './semconv.ts'
import { configTables, kindTable, optionTable } from './settings.ts'

const BLOCK = /(<!-- generated:(\w+) -->)[\s\S]*?(<!-- \/generated -->)/g
const EXAMPLE = /^(```console\n\$ spanwatch (analyze test\/fixtures\/.*)\n)[\s\S]*?^```/gm

const isCheck = process.argv.includes('--check')

function detectorTable(): string {
  const rows = builtInDetectors.map(({ name, description, needs }) => [
    `[${code(name)}](${name}.md)`,
    description,
    needs,
  ])
  return table(['Detector', 'Catches', 'Needs'], rows)
}

function blockFor(name: string, page: string): string {
  const detector = builtInDetectors.find((each) => `${each.name}.md` === basename(page))
  if (name === 'accuracy') return accuracyTable(page)
  if (name === 'options' && detector) return optionTable(detector)
  if (name === 'kinds' && detector) return kindTable(detector)
  const make = { attributes: attributeTables, metrics: metricTable, settings: configTables, detectors: detectorTable }[
    name
  ]
  if (!make) throw new Error(`${page} asks for "${name}", which cannot be generated there.`)
  return make()
}

function outputOf(command: string): string {
  const args = [packagePath('dist/cli/main.js'), ...command.split(' ')]
  return execFileSync(process.execPath, args, {
    cwd: packagePath(''),
    encoding: 'utf8',
    env: { ...process.env, FORCE_COLOR: '0' },
  })
}

function update(file: string, make: (old: string) => string): void {
  const path = packagePath(file)
  const old = existsSync(path) ? readFileSync(path, 'utf8') : ''
  const fresh = make(old)
  if (fresh === old) return
  console.log(isCheck ? `${file} is out of date: run "npm run generate".` : `Wrote ${file}.`)
  if (isCheck) process.exitCode = 1
  else writeFileSync(path, fresh)
}

update('src/otlp/semconv.generated.ts', semconvConstants)

const pages = readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' }).filter((page) =>
  page.endsWith('.md'),
)
for (const page of ['README.md', ...pages.map((page) => `docs/${page}`)])
  update(page, (text) =>
    text
      .replace(BLOCK, (_, open, name, close) => `${open}\n${blockFor(name, page)}\n${close}`)
      .replace(EXAMPLE, (_, opening, command) => `${opening}${outputOf(command)}\`\`\``),
  )
