import { logId } from '../../otlp/protobuf/encode.ts'
import type { Batch } from '../../otlp/types.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { DeliveryQueue } from '../delivery-queue.ts'
import type { Output } from '../output.ts'
import { type ForwarderParts, sendAll } from './send.ts'

const QUEUE_PREFIX = 'logs/'
const RECORDS_IN_A_SEND = 512

/** Passes log records on unchanged. They wait in storage while the destination is down. */
export class LogForwarder implements Output {
  private readonly queue: DeliveryQueue

  constructor(private readonly parts: ForwarderParts) {
    const { store, node, background } = parts
    const deliver = (entries: readonly OutboxEntry[]) => this.deliver(entries)
    this.queue = new DeliveryQueue({
      name: QUEUE_PREFIX + node,
      store,
      background,
      maxEntries: RECORDS_IN_A_SEND,
      deliver,
    })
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

  private async deliver(entries: readonly OutboxEntry[]): Promise<number> {
    const { store, background } = this.parts
    const ids = entries.map(({ traceId, itemId }) => [traceId, itemId] as const)
    await sendAll('logs', await background.persist(() => store.records.readLogs('log_id', ids)), this.queue, this.parts)
    return entries.length
  }
}
