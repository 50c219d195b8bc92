import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { packagePath } from '../../src/support/paths.ts'
import { freePorts } from './clickhouse-server.ts'
import { startReverseProxy } from './reverse-proxy.ts'
import { condaPrograms, goProgram } from './tools.ts'

const addresses = async (count) => (await freePorts(count)).map((port) => `127.0.0.1:${port}`)

async function untilServing(child, url) {
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`${child.spawnfile} ended with the code ${child.exitCode}.`)
    await sleep(100)
  }
}

/**
 * A real Jaeger v2, with the shipped config. Go builds it without the files of its UI, and conda-forge's release is too
 * old for OTLP. So `uiUrl` serves that release's UI over this one's query API.
 */
export async function startJaeger() {
  const program = await goProgram('jaeger', 'github.com/jaegertracing/jaeger/cmd/jaeger', 'v1.75.0')
  const uiProgram = join(await condaPrograms('jaeger-query=1.31.0'), 'jaeger-query')
  const [grpc, http, query, queryGrpc, ui, uiGrpc, uiAdmin] = await addresses(7)
  const env = { JAEGER_GRPC: grpc, JAEGER_HTTP: http, JAEGER_QUERY: query, JAEGER_QUERY_GRPC: queryGrpc }
  const backend = spawn(program, ['--config', packagePath('deploy/jaeger.yaml')], { env, stdio: 'ignore' })
  const frontend = spawn(
    uiProgram,
    [
      `--query.http-server.host-port=${ui}`,
      `--query.grpc-server.host-port=${uiGrpc}`,
      `--admin.http.host-port=${uiAdmin}`,
    ],
    { env: { SPAN_STORAGE_TYPE: 'memory', JAEGER_DISABLED: 'true' }, stdio: 'ignore' },
  )
  const proxy = await startReverseProxy((path) => `http://${path.startsWith('/api/') ? query : ui}${path}`)
  const stop = () => {
    proxy.close()
    for (const child of [backend, frontend]) child.kill()
  }
  try {
    await Promise.all([untilServing(backend, `http://${query}/api/services`), untilServing(frontend, `http://${ui}/`)])
  } catch (error) {
    stop()
    throw error
  }
  return { grpc, http, query, uiUrl: proxy.url, stop }
}
