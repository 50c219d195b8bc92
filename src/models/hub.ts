import { createHash, randomUUID } from 'node:crypto'
import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Response } from 'undici'
import { messageOf } from '../support/errors.ts'

export type OnProgress = (file: string, doneBytes: number, totalBytes: number) => void

export interface HubOptions {
  readonly cacheDir?: string
  readonly env: Readonly<Record<string, string | undefined>>
  readonly onProgress?: OnProgress
  readonly signal?: AbortSignal
}

export interface HubFile {
  readonly repo: string
  readonly path: string
  /** A commit of the repository. By default its `main` branch. */
  readonly revision?: string
  readonly sha256?: string
  /** The model need not have it. If it does not, that is remembered, so that the hub is asked once. */
  readonly optional?: boolean
}

const DEFAULT_ENDPOINT = 'https://huggingface.co'
const DEFAULT_TIMEOUT_SECONDS = 30
const TRUE_VALUES = /^(?:1|true|yes|on)$/i

/** The file's place on disk, downloading it once if need be. Undefined where the model has no such file. */
export async function fetchHubFile(file: HubFile, options: HubOptions): Promise<string | undefined> {
  const cache = hubCacheOf(options)
  const target = join(cache, 'spanwatch', file.repo, file.path)
  for (const path of [target, ...(await pathsInSharedCache(cache, file))]) {
    if (await isIntact(path, file.sha256)) return path
  }
  const absenceMarker = `${target}.absent`
  if (file.optional && existsSync(absenceMarker)) return undefined
  if (TRUE_VALUES.test(options.env.HF_HUB_OFFLINE ?? '')) {
    if (file.optional) return undefined
    throw new Error(`HF_HUB_OFFLINE is set, and ${target} is missing or damaged`)
  }
  await mkdir(dirname(target), { recursive: true })
  if (await download(file, target, options)) return target
  if (file.optional) await writeFile(absenceMarker, '')
  return undefined
}

function hubCacheOf({ cacheDir, env }: HubOptions): string {
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface')
  return cacheDir || env.HF_HUB_CACHE || join(home, 'hub')
}

/** Where Hugging Face's own clients would have put it. Their layout is read, and never written. */
async function pathsInSharedCache(cache: string, { repo, path, revision }: HubFile): Promise<string[]> {
  const folder = join(cache, `models--${repo.replace('/', '--')}`)
  const ref = join(folder, 'refs', 'main')
  const main = existsSync(ref) ? (await readFile(ref, 'utf8')).trim() : undefined
  return [revision, main].flatMap((commit) => (commit ? join(folder, 'snapshots', commit, path) : []))
}

async function isIntact(path: string, sha256: string | undefined): Promise<boolean> {
  if (!existsSync(path)) return false
  if (sha256 === undefined) return true
  const hash = createHash('sha256')
  for await (const chunk of createReadStream(path)) hash.update(chunk)
  return hash.digest('hex') === sha256
}

/** False where the hub has no such file. */
async function download(file: HubFile, target: string, options: HubOptions): Promise<boolean> {
  const { env, signal } = options
  const { EnvHttpProxyAgent, fetch } = await import('undici')
  const url = new URL(
    `${(env.HF_ENDPOINT || DEFAULT_ENDPOINT).replace(/\/$/, '')}/${file.repo}/resolve/${file.revision ?? 'main'}/${file.path}`,
  )
  const timeoutMs = 1000 * (Number(env.HF_HUB_DOWNLOAD_TIMEOUT) || DEFAULT_TIMEOUT_SECONDS)
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: timeoutMs, bodyTimeout: timeoutMs })
  // Uncompressed, so that the length that progress is measured against is the file's.
  const headers = { 'accept-encoding': 'identity', ...(env.HF_TOKEN && { authorization: `Bearer ${env.HF_TOKEN}` }) }
  try {
    const response = await fetch(url, { dispatcher, headers, signal })
    if (response.status === 404) return false
    if (response.status === 401 || response.status === 403) {
      // A mirror may refuse a file that does not exist.
      if (file.optional) return false
      throw new Error(`HTTP ${response.status}: check the model's name, and HF_TOKEN if it is private`)
    }
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    await save(response, file, target, options.onProgress)
    return true
  } catch (error) {
    const cause = error instanceof Error && error.cause !== undefined ? error.cause : error
    throw new Error(`downloading ${file.path} from ${url.host} failed: ${messageOf(cause) || messageOf(error)}`)
  } finally {
    await dispatcher.destroy()
  }
}

/** Written under a name of its own and then renamed, so that no process ever sees a part of a file. */
async function save(response: Response, file: HubFile, target: string, onProgress?: OnProgress): Promise<void> {
  const temporary = `${target}.${randomUUID()}.part`
  const label = `${file.repo}/${file.path}`
  const totalBytes = Number(response.headers.get('content-length'))
  let doneBytes = 0
  async function* chunks(): AsyncIterable<Uint8Array> {
    for await (const chunk of response.body ?? []) {
      doneBytes += chunk.length
      if (doneBytes < totalBytes) onProgress?.(label, doneBytes, totalBytes)
      yield chunk
    }
  }
  try {
    await pipeline(chunks, createWriteStream(temporary, { flush: true }))
    if (!(await isIntact(temporary, file.sha256))) throw new Error(`its SHA-256 is not the expected ${file.sha256}`)
    await rename(temporary, target)
    onProgress?.(label, doneBytes, doneBytes)
  } finally {
    await rm(temporary, { force: true })
  }
}
