import type { Setup } from '../../config/setup.ts'
import { lastValuesOf, type MetricValue } from '../../engine/service/series.ts'
import type { Batch } from '../../otlp/types.ts'
import { checkRun, type RunResult } from './index.ts'
import { conversationKeyOf, conversationsIn, type MappedRun, mapRecords } from './runs.ts'

/** What a run's checks conclude, without its history. */
export interface RunOutcome extends Pick<RunResult, 'findings' | 'traces'> {
  readonly metricValues: readonly MetricValue[]
}

/** The work on records that any thread can do. */
export interface Checker {
  /** A trace that is in a conversation must wait for the rest of it, so it only gives the key to gather them by. */
  checkTrace(records: Batch): Promise<RunOutcome[] | { readonly conversationKey: string }>
  /** Takes all the records under one such key. */
  checkConversations(records: Batch): Promise<RunOutcome[]>
}

export function checkerFor(setup: Setup): Checker {
  async function check(runs: readonly MappedRun[]): Promise<RunOutcome[]> {
    const outcomes: RunOutcome[] = []
    for (const run of runs) {
      const { findings, traces, history } = await checkRun(run, setup)
      outcomes.push({ findings, traces, metricValues: lastValuesOf(history, traces, setup.plan) })
    }
    return outcomes
  }
  return {
    async checkTrace(records) {
      const run = mapRecords(records, setup.mapper)
      const conversationKey = conversationKeyOf(run)
      return conversationKey === undefined ? check(run.length > 0 ? [run] : []) : { conversationKey }
    },
    checkConversations: async (records) => check(conversationsIn(mapRecords(records, setup.mapper))),
  }
}
