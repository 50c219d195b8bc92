import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'

const run = promisify(execFile)

/** Other programs that tests and benchmarks need are installed here on first use, and kept. */
export const TOOLS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'spanwatch-tools')

/** For a hook that may have to build or install one. */
export const INSTALL_TIMEOUT_MS = 40 * 60_000

/** The path of a program built from a Go package. */
export function goProgram(name, goPackage, version) {
  return buildGo(`${name}-${version}`, async (go) => {
    await go('get', '-tool', `${goPackage}@${version}`)
    return goPackage
  })
}

/** The path of a program built from one Go file of ours, with these modules, each as `path@version`. */
export function goProgramFrom(file, ...modules) {
  return buildGo(basename(folderFor('go', [readFileSync(file, 'utf8'), ...modules])), async (go, folder) => {
    copyFileSync(file, join(folder, 'main.go'))
    await go('get', ...modules)
    return '.'
  })
}

/** `prepare` fetches the source, and gives the package to build. */
async function buildGo(name, prepare) {
  const path = join(TOOLS, name)
  if (existsSync(path)) return path
  mkdirSync(TOOLS, { recursive: true })
  const cwd = mkdtempSync(join(TOOLS, 'build-'))
  const go = (...args) => run('go', args, { cwd })
  try {
    await go('mod', 'init', 'tools')
    await go('build', '-mod=mod', '-o', name, await prepare(go, cwd))
    renameSync(join(cwd, name), path)
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
  return path
}

/** The path of a Python that has these packages. */
export async function pythonWith(...requirements) {
  const folder = folderFor('python', requirements)
  const python = join(folder, 'bin', 'python')
  const finished = join(folder, 'installed')
  if (existsSync(finished)) return python
  await run('python3', ['-m', 'venv', '--clear', folder])
  await run(python, ['-m', 'pip', 'install', '--quiet', ...requirements])
  writeFileSync(finished, requirements.join('\n'))
  return python
}

/** The folder with the programs of these conda-forge packages. Needs micromamba. */
export async function condaPrograms(...packages) {
  const folder = folderFor('conda', packages)
  const finished = join(folder, 'installed')
  if (!existsSync(finished)) {
    rmSync(folder, { recursive: true, force: true })
    await run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', ...packages])
    writeFileSync(finished, packages.join('\n'))
  }
  return join(folder, 'bin')
}

/** The path of a self-contained program, unpacked from Debian's package so that its service is not installed. */
export async function debianProgram(name, debianPackage) {
  const folder = folderFor('debian', [debianPackage])
  const path = join(folder, 'usr', 'bin', name)
  if (existsSync(path)) return path
  mkdirSync(folder, { recursive: true })
  await run('sh', ['-c', 'apt-get download "$0" && dpkg --extract ./*.deb .', debianPackage], { cwd: folder })
  return path
}

/** A folder whose `node_modules` has these packages. */
export async function nodeWith(...packages) {
  const folder = folderFor('node', packages)
  const finished = join(folder, 'installed')
  if (existsSync(finished)) return folder
  await run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--loglevel=error', ...packages])
  writeFileSync(finished, packages.join('\n'))
  return folder
}

/** The folder of this repository at a commit, installed and built. */
export async function builtAt(commit, repository) {
  const folder = folderFor('spanwatch', [commit])
  const finished = join(folder, 'installed')
  if (existsSync(finished)) return folder
  mkdirSync(folder, { recursive: true })
  await run('git', ['archive', '--output', join(folder, 'source.tar'), commit], { cwd: repository })
  await run('tar', ['-xf', 'source.tar'], { cwd: folder })
  await run('npm', ['ci', '--no-audit', '--loglevel=error'], { cwd: folder })
  writeFileSync(finished, commit)
  return folder
}

function folderFor(kind, packages) {
  return join(TOOLS, `${kind}-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 12)}`)
}
