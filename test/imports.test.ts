import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { packagePath } from '../src/support/paths.ts'
import { temporaryFolder } from './support/serve.ts'

test.each([
  ['history', "import { a } from '../dialects/a.ts'", 0],
  ['history', "import type { a } from '../store/a.ts'", 1],
  ['otlp', "await import('../cli/a.ts')", 1],
  ['detectors', "import { readFile } from 'node:fs'", 1],
  ['detectors', 'const now = Date.now()', 1],
  ['engine', 'const now = performance.now()', 1],
  ['text', "import { readFile } from 'node:fs'", 1],
  ['annotations', 'setInterval(work, 5)', 1],
  ['server', 'const now = Date.now()', 0],
])('the import check on %s with %s exits with %i', (folder, source, status) => {
  const root = temporaryFolder()
  mkdirSync(join(root, folder))
  writeFileSync(join(root, folder, 'file.ts'), source)
  expect(spawnSync(process.execPath, [packagePath('scripts/check-imports.mjs'), root]).status).toBe(status)
})

test.each([
  ["import type { A } from './a.ts'\n\nexport type B = A[]\n", 1],
  ['export type B = string\n', 0],
])('the linter on a file that imports %j exits with %i', (source, status) => {
  const cwd = temporaryFolder()
  copyFileSync(packagePath('biome.json'), join(cwd, 'biome.json'))
  writeFileSync(join(cwd, 'a.ts'), "import type { B } from './b.ts'\n\nexport type A = B[]\n")
  writeFileSync(join(cwd, 'b.ts'), source)
  const biome = packagePath('node_modules/@biomejs/biome/bin/biome')
  const result = spawnSync(process.execPath, [biome, 'lint', '--vcs-enabled=false'], { cwd, encoding: 'utf8' })
  expect([result.status, result.stderr.includes('noImportCycles')]).toEqual([status, status === 1])
})
