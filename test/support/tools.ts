import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'

const run = promisify(execFile)

/** Other programs that tests and benchmarks need are installed here on first use, and kept. */
export const TOOLS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'spanwatch-tools')

/** For a hook that may have to build or install one. */
export const INSTALL_TIMEOUT_MS = 40 * 60_000

/** The path of a program built from a Go package. */
export async function goProgram(name, goPackage, version) {
  const path = join(TOOLS, `${name}-${version}`)
  if (existsSync(path)) return path
  mkdirSync(TOOLS, { recursive: true })
  const cwd = mkdtempSync(join(TOOLS, 'build-'))
  try {
    await run('go', ['mod', 'init', 'tools'], { cwd })
    await run('go', ['get', '-tool', `${goPackage}@${version}`], { cwd })
    await run('go', ['build', '-o', name, goPackage], { cwd })
    renameSync(join(cwd, name), path)
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
  return path
}

/** The path of a Python that has these packages. */
export async function pythonWith(...requirements) {
  const folder = join(TOOLS, `python-${createHash('sha256').update(requirements.join()).digest('hex').slice(0, 12)}`)
  const python = join(folder, 'bin', 'python')
  const finished = join(folder, 'installed')
  if (existsSync(finished)) return python
  await run('python3', ['-m', 'venv', '--clear', folder])
  await run(python, ['-m', 'pip', 'install', '--quiet', ...requirements])
  writeFileSync(finished, requirements.join('\n'))
  return python
}
