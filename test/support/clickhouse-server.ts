import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'

const PROGRAM = fileURLToPath(new URL('clickhouse-process.mjs', import.meta.url))
// Reading standard input keeps it running for exactly as long as the process that started it.
const SERVE = "SYSTEM START LISTEN HTTP; SYSTEM START LISTEN TCP; SELECT count() FROM file('stdin', LineAsString)"
const START_PATIENCE_MS = 60_000

export const CLUSTER = 'two_shards'
/** Besides `default`, which has no password. */
export const USER = { name: 'watcher', password: 'p@ss/word:1' }

export interface TestDatabase {
  /** For `--clickhouse`, with a database name that nothing has used. */
  readonly url: string
  readonly database: string
  /** The server's files, unless it was given by `TEST_CLICKHOUSE_URL`. */
  readonly directory: string | undefined
  /** Runs a statement over HTTP, outside that database, and gives its result as tab-separated text. */
  sql(statement: string): Promise<string>
  close(): Promise<void>
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'))
  await Promise.all(servers.map((server) => once(server, 'listening')))
  const ports = servers.map((server) => (server.address() as AddressInfo).port)
  await Promise.all(servers.map((server) => once(server.close(), 'close')))
  return ports
}

async function runSql(serverUrl: string, statement: string): Promise<string> {
  const { origin, username, password } = new URL(serverUrl)
  const credentials = `${decodeURIComponent(username) || 'default'}:${decodeURIComponent(password)}`
  const headers = { authorization: `Basic ${Buffer.from(credentials).toString('base64')}` }
  const response = await fetch(origin, { method: 'POST', body: statement, headers })
  const text = await response.text()
  if (!response.ok) throw new Error(text)
  return text.trimEnd()
}

function configOf(directory: string, httpPort: number, tcpPort: number, extra: string): string {
  const access = '<networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>'
  const viewGrants = ['findings', 'otel_traces'].map((view) => `<query>GRANT SELECT ON spanwatch.${view}</query>`)
  return `<clickhouse>
    <listen_host>127.0.0.1</listen_host><http_port>${httpPort}</http_port><tcp_port>${tcpPort}</tcp_port>
    <users_config>${join(directory, 'config.xml')}</users_config>
    <users>
      <default><password></password>${access}</default>
      <${USER.name}><password>${USER.password}</password>${access}</${USER.name}>
      <read_only><password></password>${access.replace('>default</profile', '>read_only</profile')}</read_only>
      <may_tune><password></password>${access.replace('>default</profile', '>may_tune</profile')}</may_tune>
      <viewer><password></password>${access}<grants>${viewGrants.join('')}</grants></viewer>
    </users>
    <backups><allowed_path>${directory}</allowed_path></backups>
    <profiles><default></default><read_only><readonly>1</readonly></read_only><may_tune><readonly>2</readonly></may_tune></profiles>
    <quotas><default></default></quotas>
    ${extra}
  </clickhouse>`
}

/** A real ClickHouse on loopback, in a process of its own. */
export class ClickHouseServer {
  readonly url: string
  readonly directory = mkdtempSync(join(tmpdir(), 'spanwatch-clickhouse-'))
  private child: ChildProcess | undefined

  private constructor(httpPort: number, tcpPort: number, extraConfig: string) {
    this.url = `http://127.0.0.1:${httpPort}`
    writeFileSync(join(this.directory, 'config.xml'), configOf(this.directory, httpPort, tcpPort, extraConfig))
  }

  /** `extraConfig` gives XML to add, and is told the port on which other servers reach this one. */
  static async start(extraConfig = (_tcpPort: number) => ''): Promise<ClickHouseServer> {
    const [httpPort = 0, tcpPort = 0] = await freePorts(2)
    const server = new ClickHouseServer(httpPort, tcpPort, extraConfig(tcpPort))
    await server.resume()
    return server
  }

  /** The servers of `CLUSTER`. It has no Keeper, so `storage.cluster_urls` must list them. */
  static async startTwoShards(): Promise<[ClickHouseServer, ClickHouseServer]> {
    const [httpA = 0, tcpA = 0, httpB = 0, tcpB = 0] = await freePorts(4)
    const shards = [tcpA, tcpB].map(
      (port) => `<shard><replica><host>127.0.0.1</host><port>${port}</port></replica></shard>`,
    )
    const config = `<remote_servers><${CLUSTER}>${shards.join('')}</${CLUSTER}></remote_servers>`
    const first = new ClickHouseServer(httpA, tcpA, config)
    const second = new ClickHouseServer(httpB, tcpB, config)
    await Promise.all([first.resume(), second.resume()])
    return [first, second]
  }

  sql(statement: string): Promise<string> {
    return runSql(this.url, statement)
  }

  /** Starts it again after `kill`, on the same ports and data. */
  async resume(): Promise<void> {
    const config = `--config-file=${join(this.directory, 'config.xml')}`
    const options = [`--path=${join(this.directory, 'data')}`, config, '--multiquery', `--query=${SERVE}`]
    const child = spawn(process.execPath, [PROGRAM, ...options], { stdio: ['pipe', 'ignore', 'pipe'] })
    this.child = child
    let output = ''
    child.stderr.on('data', (chunk) => {
      output += chunk
    })
    for (const deadline = Date.now() + START_PATIENCE_MS; Date.now() < deadline && child.exitCode === null; ) {
      if (await this.sql('SELECT 1').catch(() => false)) return
      await setTimeout(50)
    }
    await this.kill()
    throw new Error(`ClickHouse did not start: ${output}`)
  }

  /** As a crash would. */
  async kill(): Promise<void> {
    const { child } = this
    if (!child || child.exitCode !== null || child.signalCode !== null) return
    child.kill('SIGKILL')
    await once(child, 'exit')
  }

  /** Ends it and deletes its data. */
  async stop(): Promise<void> {
    await this.kill()
    rmSync(this.directory, { recursive: true, force: true })
  }
}

/** A fresh database: on the server that `TEST_CLICKHOUSE_URL` names, or else on one started for it. */
export async function testDatabase(): Promise<TestDatabase> {
  const given = process.env.TEST_CLICKHOUSE_URL
  const server = given ? undefined : await ClickHouseServer.start()
  const database = `spanwatch_test_${randomUUID().slice(0, 8)}`
  const url = new URL(`/${database}`, given ?? server?.url).href
  return {
    url,
    database,
    directory: server?.directory,
    sql: (statement) => runSql(url, statement),
    async close() {
      if (server) await server.stop()
      else await runSql(url, `DROP DATABASE IF EXISTS ${database} SYNC`)
    },
  }
}
