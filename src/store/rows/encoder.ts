import type { LogRecord, Span } from '../../otlp/types.ts'
import { type Table, writtenColumns } from '../schema/table.ts'
import { isOriginColumn, originColumns, rareText } from './record.ts'
import { columnsWriter, RowWriter } from './row-binary.ts'

export interface Receipt {
  /** Milliseconds since 1970. */
  readonly at: number
  readonly node: string
}

function exactJson(row: object): string {
  return JSON.stringify(row, (_key, value) => (typeof value === 'bigint' ? String(value) : value))
}

/** Turns spans or log records into the RowBinary rows of their table. */
export class RecordEncoder<Item extends Span | LogRecord> {
  /** In the order written. */
  readonly columns: readonly string[]
  private readonly writer = new RowWriter()
  private readonly writeOrigin
  private readonly writeOwn

  constructor(
    table: Table,
    private readonly ownColumns: (item: Item) => object,
  ) {
    const origin = writtenColumns(table).filter(isOriginColumn)
    const own = writtenColumns(table).filter((name) => !isOriginColumn(name) && name !== 'node')
    this.columns = ['written_at', 'node', ...origin, ...own]
    this.writeOrigin = columnsWriter(table, origin)
    this.writeOwn = columnsWriter(table, own)
  }

  /** Each row's bytes last only until the next is asked for. */
  *encode(items: readonly Item[], receipt: Receipt): Generator<Buffer> {
    // Neighbours share a resource and a scope, which are encoded once.
    let head: ReturnType<typeof this.headOf> | undefined
    for (const item of items) {
      if (head?.resource !== item.resource || head.scope !== item.scope) head = this.headOf(item, receipt)
      const own = this.ownColumns(item)
      const row = this.rowOf(head.bytes, own)
      if (!row.isLossy && !head.isLossy) yield row.bytes
      else
        yield this.rowOf(head.bytes, { ...own, rare: rareText({ original: exactJson({ ...head.origin, ...own }) }) })
          .bytes
    }
  }

  private headOf({ resource, scope }: Item, { at, node }: Receipt) {
    const origin = originColumns(resource, scope)
    // Drops what an earlier row left behind, if it threw.
    this.writer.take()
    this.writer.uint64(BigInt(Math.floor(at)))
    this.writer.text(node)
    this.writeOrigin(this.writer, origin)
    return { resource, scope, origin, isLossy: this.writer.isLossy, bytes: Buffer.from(this.writer.take()) }
  }

  private rowOf(head: Buffer, own: object) {
    this.writer.bytes(head)
    this.writeOwn(this.writer, own)
    return { isLossy: this.writer.isLossy, bytes: this.writer.take() }
  }
}
