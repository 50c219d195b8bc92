import type { Mute } from '../findings/mute.ts'
import type { Database } from './database.ts'
import { marks } from './schema/results.ts'
import { columnsOf } from './schema/views.ts'
import { timeText } from './sql.ts'

/** What a user said of a finding. These are the columns of the `marks` view. */
export interface Mark extends Mute {
  readonly finding_id: string
  readonly trace_id: string
  readonly verdict: 'right' | 'wrong' | 'none'
  readonly mute: boolean
  readonly note: string
  /** ISO 8601. For each finding, the latest mark wins. */
  readonly time: string
}

export class MarkStore {
  constructor(private readonly database: Database) {}

  write(mark: Mark): Promise<void> {
    return this.database.write(marks, [{ ...mark, time: timeText(mark.time) }])
  }

  ofFindings(findingIds: Iterable<string>): Promise<Mark[]> {
    return this.database.selectByIds(findingIds, (list) => this.where(`finding_id IN ${list}`))
  }

  /** Newest first. */
  list(filter: { readonly onlyMuted?: boolean } = {}): Promise<Mark[]> {
    return this.database.select(this.where(filter.onlyMuted ? 'mute' : 'true'))
  }

  private where(condition: string): string {
    const table = this.database.nameOf(marks)
    return `SELECT ${columnsOf(marks)} FROM ${table} FINAL WHERE ${condition} ORDER BY time DESC, finding_id`
  }
}
