import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ClickHouseServer } from '../support/clickhouse-server.ts'
import { type ServeAddresses, type ServeProcess, spawnServe } from '../support/serve-process.ts'
import { Ledger } from './ledger.ts'
import { Destination, Listener, StorageProxy } from './servers.ts'

export interface RigOptions {
  readonly storage: 'embedded' | 'server'
  readonly models?: boolean
  /** A folder on a small file system of its own, which the harness fills. Otherwise a limit on file size stands in. */
  readonly smallDisk?: string
}

/** A real `serve` between a sender, a ClickHouse, a destination and a webhook, each of which can be broken. */
export class Rig {
  readonly ledger = new Ledger(() => this.addresses.httpUrl)
  readonly destination = new Destination()
  readonly listener = new Listener()
  readonly folder: string
  clickhouse: { server: ClickHouseServer; proxy: StorageProxy } | undefined
  serve!: ServeProcess
  addresses!: ServeAddresses
  private readonly outputs: ServeProcess['output'][] = []
  private readonly scratch = mkdtempSync(join(tmpdir(), 'spanwatch-faults-'))
  private readonly configFile = join(this.scratch, 'spanwatch.yaml')

  constructor(readonly options: RigOptions) {
    this.folder = options.smallDisk ? mkdtempSync(join(options.smallDisk, 'spanwatch-faults-')) : this.scratch
  }

  /** For reading the data with nothing in between. */
  get storage(): { clickhouse: string } | { data: string } {
    return this.clickhouse ? { clickhouse: this.clickhouse.server.url } : { data: join(this.folder, 'data') }
  }

  /** Of every `serve` that has run. */
  get log(): string {
    return this.outputs.map(({ stderr }) => stderr).join('')
  }

  async open(): Promise<void> {
    await this.destination.listen()
    await this.listener.listen()
    if (this.options.storage === 'server') {
      const server = await ClickHouseServer.start()
      this.clickhouse = { server, proxy: await new StorageProxy(server.url).listen() }
    }
    const config = {
      ...(this.clickhouse ? { clickhouse: this.clickhouse.proxy.url } : this.storage),
      models: { enabled: this.options.models === true },
      forward: {
        url: `${this.destination.url}/v1/traces`,
        hold_seconds: 0.3,
        incident_quiet_seconds: 1,
        timeout_seconds: 1,
      },
      webhooks: [this.listener.url],
      // Small, so that histories keep leaving memory and coming back.
      pipeline: { node: 'under-test', workers: 2, history_mb: 2, ended_seconds: 1, idle_seconds: 2 },
    }
    writeFileSync(this.configFile, JSON.stringify(config))
    await this.startServe()
  }

  async startServe(): Promise<void> {
    this.serve = spawnServe(['--config', this.configFile])
    this.outputs.push(this.serve.output)
    this.addresses = await this.serve.listening
  }

  async close(): Promise<void> {
    await this.serve?.stop('SIGKILL')
    this.destination.close()
    this.listener.close()
    this.clickhouse?.proxy.close()
    await this.clickhouse?.server.stop()
    for (const folder of [this.folder, this.scratch]) rmSync(folder, { recursive: true, force: true })
  }
}
