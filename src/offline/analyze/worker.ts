import { deserialize } from 'node:v8'
import { createSetup } from '../../config/setup.ts'
import { joinHost, portable } from '../../config/workers.ts'
import { type Checker, checkerFor, type RunOutcome } from './checker.ts'

/** A `Checker` that is given its records encoded. */
export type WorkerApi = { [Name in keyof Checker]: (records: Uint8Array) => ReturnType<Checker[Name]> }

const { config, models, onDetectorError, channel } = await joinHost()
const checker = checkerFor(createSetup(config, models, { onDetectorError }))
const toSend = (outcome: RunOutcome): RunOutcome => ({ ...outcome, findings: outcome.findings.map(portable) })

const api: WorkerApi = {
  async checkTrace(records) {
    const checked = await checker.checkTrace(deserialize(records))
    return Array.isArray(checked) ? checked.map(toSend) : checked
  },
  checkConversations: async (records) => (await checker.checkConversations(deserialize(records))).map(toSend),
}
channel.serve(api, (error) => {
  throw error
})
