import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { packagePath } from '../../../src/support/paths.ts'
import { pythonWith } from '../../../test/support/tools.ts'
import { PATIENCE_MS } from '../load.ts'
import { type Side, scratchFolder, Watched } from './process.ts'

export const PHOENIX_VERSION = '20.26.1'
/** What its own container has. It does not start with a later one. */
const SDK = ['opentelemetry-sdk==1.45.0', 'opentelemetry-exporter-otlp==1.45.0']

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** As it comes, so on SQLite, but on loopback and with its own requests to the internet off. */
export async function startPhoenix(): Promise<Side & { python: string }> {
  const python = await pythonWith(`arize-phoenix==${PHOENIX_VERSION}`, ...SDK)
  const port = await freePort()
  const folder = scratchFolder()
  const watched = new Watched(python, [packagePath('bench/suite/sides/run_phoenix.py'), 'serve'], {
    PHOENIX_HOST: '127.0.0.1',
    PHOENIX_PORT: String(port),
    PHOENIX_WORKING_DIR: folder,
    PHOENIX_TELEMETRY_ENABLED: 'false',
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: 'false',
  })
  await watched.logged(/Uvicorn running/)
  return {
    url: `http://127.0.0.1:${port}`,
    python,
    process: watched,
    async finished(spans) {
      const args = [packagePath('bench/suite/sides/await_phoenix.py'), join(folder, 'phoenix.db'), String(spans)]
      await promisify(execFile)(python, args, { timeout: PATIENCE_MS })
    },
    stop: () => watched.stop('SIGKILL'),
  }
}
