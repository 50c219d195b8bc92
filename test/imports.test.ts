import { spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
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
])('the import check on %s with %s exits with %i', (folder, source, status) => {
  const root = temporaryFolder()
  mkdirSync(join(root, folder))
  writeFileSync(join(root, folder, 'file.ts'), source)
  expect(spawnSync(process.execPath, [packagePath('scripts/check-imports.mjs'), root]).status).toBe(status)
})
