// Fails where an import points against the data's path, or a pure folder reaches for I/O or the clock.
// Cycles between files are left to Biome's noImportCycles.
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'

/** A folder may import from those before it. Files directly in `src` are the package's entry points. */
const LAYERS = [
  'support',
  'otlp',
  'dialects',
  'text',
  'models',
  'history',
  'annotations',
  'detectors',
  'findings',
  'engine',
  'store',
  'outputs',
  'config',
  'server',
  'offline',
  'web',
  'sdk',
  'mcp',
  'cli',
]
const PURE_LAYERS = ['text', 'annotations', 'detectors', 'engine']
const IMPORT = /(?:\bfrom|\bimport)\s*\(?\s*'([^'\n]+)'/g
const IMPURE_MODULE = /^node:(?!(?:crypto|buffer|util|zlib)$)/
const IMPURE_CALL =
  /\b(?:Date\.now|performance\.now|Math\.random|fetch|setTimeout|setInterval)\(|new Date\(\)|\bprocess\.\w/

const root = process.argv[2] ?? fileURLToPath(new URL('../src', import.meta.url))
const layerOf = (file) => (file.includes(sep) ? LAYERS.indexOf(file.split(sep)[0]) : LAYERS.length)

function* faultsOf(file) {
  const source = readFileSync(join(root, file), 'utf8')
  const isPure = PURE_LAYERS.includes(LAYERS[layerOf(file)])
  if (layerOf(file) < 0) yield 'its folder is not in the list of layers'
  if (isPure && IMPURE_CALL.test(source)) yield `its folder may not use ${source.match(IMPURE_CALL)[0]}`
  for (const [, specifier] of source.matchAll(IMPORT)) {
    if (isPure && IMPURE_MODULE.test(specifier)) yield `its folder may not import ${specifier}`
    if (!specifier.startsWith('.')) continue
    const target = relative(root, resolve(root, dirname(file), specifier))
    if (layerOf(target) > layerOf(file)) yield `${specifier} is in a later layer`
  }
}

const faults = readdirSync(root, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file) && !file.endsWith('.test.ts'))
  .flatMap((file) => [...faultsOf(file)].map((fault) => `${file}: ${fault}`))
console.log(faults.length > 0 ? faults.join('\n') : 'Imports point one way.')
process.exitCode = faults.length > 0 ? 1 : 0
