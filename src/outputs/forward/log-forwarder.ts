import { logId } from '../../otlp/protobuf/encode.ts'
import { SendError } from '../../otlp/send/sender.ts'
import type { Batch, LogRecord } from '../../otlp/types.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { DeliveryQueue, type Progress } from '../delivery-queue.ts'
import type { Output } from '../output.ts'
import { Courier } from './courier.ts'
import type { ForwarderParts } from './parts.ts'
import { readRecords } from './read-records.ts'

const QUEUE_PREFIX = 'logs/'
const RECORDS_IN_A_SEND = 512
const ASK_AGAIN_MS = 60_000

/** Passes log records on unchanged. They wait in storage while the destination is down. */
export class LogForwarder implements Output {
  private readonly queue: DeliveryQueue
  private readonly courier: Courier<'logs'>
  private route: { readonly exists: boolean; readonly askedAt: number } | undefined

  /** `isShared`: the destination is that of the spans, and may take nothing else, as Jaeger does. */
  constructor(
    private readonly parts: ForwarderParts,
    private readonly isShared: boolean,
  ) {
    const { store, node, background, sender } = parts
    this.queue = new DeliveryQueue({
      name: QUEUE_PREFIX + node,
      label: sender.label,
      store,
      background,
      maxEntries: RECORDS_IN_A_SEND,
      deliver: (entries) => this.deliver(entries),
    })
    this.courier = new Courier('logs', this.queue, parts)
  }

  async open(): Promise<void> {
    await this.queue.open()
    this.parts.metrics.observe('forwardBacklog', () => this.queue.backlog, { signal: 'logs' })
  }

  onStored({ logs }: Batch): Promise<void> {
    return this.queue.append(logs.map((log) => ({ traceId: log.traceId, itemId: logId(log), payload: '' })))
  }

  adopt(node: string): Promise<void> {
    return this.queue.adopt(QUEUE_PREFIX + node)
  }

  drain(): Promise<void> {
    return this.queue.drain()
  }

  close(): void {
    this.parts.sender.close()
  }

  private async deliver(entries: readonly OutboxEntry[]): Promise<Progress> {
    if (this.isShared && !(await this.takesLogs())) return { count: entries.length }
    const records = await readRecords(entries, (some) => this.read(some), this.queue, this.parts)
    const items = entries.flatMap((entry) => {
      const record = records.get(entry)
      return record ? { entry, record } : []
    })
    const progress = await this.courier.deliver(entries, items)
    // What failed may have been the route.
    if (progress.count === 0) this.route = undefined
    return progress
  }

  private async read(entries: readonly OutboxEntry[]): Promise<[OutboxEntry, LogRecord | undefined][]> {
    const ids = entries.map(({ traceId, itemId }) => [traceId, itemId] as const)
    const logs = await this.parts.store.records.readLogs('log_id', ids)
    const byId = new Map(logs.map((log) => [logId(log), log]))
    return entries.map((entry) => [entry, byId.get(entry.itemId)])
  }

  /** False only where it has no route for logs while it has one for spans. Anything else may be an outage. */
  private async takesLogs(): Promise<boolean> {
    const { route } = this
    if (route && (route.exists || performance.now() - route.askedAt < ASK_AGAIN_MS)) return route.exists
    const { sender, background } = this.parts
    const faultOf = (signal: 'logs' | 'traces') =>
      sender.probe(signal).catch((error) => (error instanceof SendError ? error.fault : 'refused'))
    const exists =
      (await faultOf('logs')) !== 'no_route' ||
      ![undefined, 'bad_data'].includes((await faultOf('traces')) ?? undefined)
    if (!exists && !route)
      background.logger.info(`${sender.label} takes no logs, so they are only stored. --forward-logs names a place.`)
    this.route = { exists, askedAt: performance.now() }
    return exists
  }
}
