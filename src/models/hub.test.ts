import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http'
import { type AddressInfo, connect } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { fetchHubFile } from './hub.ts'

const BODY = 'weights '.repeat(50_000)
const file = { repo: 'acme/tiny', path: 'onnx/model.onnx', sha256: createHash('sha256').update(BODY).digest('hex') }

let home: string
let server: Server
let requests: IncomingMessage[]
let respond: RequestListener
let env: Record<string, string>

async function listen(listener: Server): Promise<number> {
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  return (listener.address() as AddressInfo).port
}

const filesAtHome = (): string[] =>
  readdirSync(home, { recursive: true, withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [entry.name] : []))

beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), 'spanwatch-hub-'))
  requests = []
  respond = (_, response) => response.end(BODY)
  server = createServer((request, response) => {
    requests.push(request)
    respond(request, response)
  })
  env = { HF_HOME: home, HF_ENDPOINT: `http://127.0.0.1:${await listen(server)}/` }
  vi.stubEnv('no_proxy', '*')
})

afterEach(() => {
  vi.unstubAllEnvs()
  server.close()
  rmSync(home, { recursive: true })
})

test('downloads once, with progress and the token', async () => {
  const onProgress = vi.fn()
  const options = { env: { ...env, HF_TOKEN: 'example' }, onProgress }
  const path = await fetchHubFile(file, options)
  expect(path).toBe(join(home, 'hub/spanwatch/acme/tiny/onnx/model.onnx'))
  expect(await fetchHubFile(file, options)).toBe(path)
  expect(requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ['/acme/tiny/resolve/main/onnx/model.onnx', 'Bearer example'],
  ])
  expect(onProgress.mock.calls.length).toBeGreaterThan(1)
  expect(onProgress).toHaveBeenLastCalledWith('acme/tiny/onnx/model.onnx', BODY.length, BODY.length)
})

test('the setting comes before HF_HUB_CACHE, and that before HF_HOME', async () => {
  const withCache = { ...env, HF_HUB_CACHE: join(home, 'a') }
  expect(await fetchHubFile(file, { env: withCache })).toContain(join(home, 'a'))
  expect(await fetchHubFile(file, { env: withCache, cacheDir: join(home, 'b') })).toContain(join(home, 'b'))
})

test('downloads at the same time leave one whole file', async () => {
  const paths = await Promise.all([1, 2, 3, 4].map(() => fetchHubFile(file, { env })))
  for (const path of paths) expect(readFileSync(path ?? '', 'utf8')).toBe(BODY)
  expect(filesAtHome()).toEqual(['model.onnx'])
})

test('a wrong digest or a broken connection leaves nothing behind', async () => {
  respond = (_, response) => response.end('other weights')
  await expect(fetchHubFile(file, { env })).rejects.toThrow(/SHA-256/)
  respond = (_, response) => {
    response.writeHead(200, { 'content-length': BODY.length }).write('weights', () => response.destroy())
  }
  await expect(fetchHubFile({ ...file, sha256: undefined }, { env })).rejects.toThrow(/downloading onnx\/model.onnx/)
  expect(filesAtHome()).toEqual([])
})

test('a damaged file is downloaded again', async () => {
  const path = (await fetchHubFile(file, { env })) ?? ''
  writeFileSync(path, 'cut short')
  await fetchHubFile(file, { env })
  expect(readFileSync(path, 'utf8')).toBe(BODY)
})

test("offline, it asks for nothing, and finds what the hub's own clients have cached", async () => {
  const offline = { env: { ...env, HF_HUB_OFFLINE: '1' } }
  await expect(fetchHubFile(file, offline)).rejects.toThrow(/HF_HUB_OFFLINE/)
  const folder = join(home, 'hub/models--acme--tiny')
  for (const part of ['refs', 'snapshots/abc/onnx']) mkdirSync(join(folder, part), { recursive: true })
  writeFileSync(join(folder, 'refs/main'), 'abc')
  writeFileSync(join(folder, 'snapshots/abc', file.path), BODY)
  expect(await fetchHubFile(file, offline)).toBe(join(folder, 'snapshots/abc', file.path))
  expect(requests).toEqual([])
})

test('a pinned revision is asked for in place of main', async () => {
  await fetchHubFile({ ...file, revision: 'abc' }, { env })
  expect(requests.map(({ url }) => url)).toEqual(['/acme/tiny/resolve/abc/onnx/model.onnx'])
})

test('an optional file that is absent is asked for once', async () => {
  respond = (_, response) => response.writeHead(404).end()
  for (const _ of [1, 2]) expect(await fetchHubFile({ ...file, optional: true }, { env })).toBeUndefined()
  expect(requests).toHaveLength(1)
})

test('goes through the proxy that the environment names', async () => {
  const { port } = server.address() as AddressInfo
  const tunnels: (string | undefined)[] = []
  const proxy = createServer().on('connect', (request, client) => {
    tunnels.push(request.url)
    client.write('HTTP/1.1 200 OK\r\n\r\n')
    client.pipe(connect(port, '127.0.0.1').on('error', vi.fn())).pipe(client.on('error', vi.fn()))
  })
  vi.stubEnv('http_proxy', `http://127.0.0.1:${await listen(proxy)}`)
  vi.stubEnv('no_proxy', '')
  await fetchHubFile(file, { env })
  proxy.close()
  expect(tunnels).toEqual([`127.0.0.1:${port}`])
})
