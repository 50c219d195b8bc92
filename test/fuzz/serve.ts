import { setTimeout as sleep } from 'node:timers/promises'
import { ATTRIBUTES } from '../../src/otlp/semconv.generated.ts'
import { CONTENT_TYPES } from '../../src/otlp/signals.ts'
import { keyOf } from '../faults/ledger.ts'
import { Rig } from '../faults/rig.ts'
import { loopingRun } from '../support/runs.ts'
import { readMetric } from '../support/serve-process.ts'
import { oddRequests } from './fuzz.ts'

const INPUTS_IN_A_BATCH = 100
const AT_ONCE = 10
const PATIENCE_MS = 120_000

/** A plain loop must still be found and forwarded, with nothing left waiting. */
async function checkLoop({ ledger, destination, addresses }: Rig, seed: string): Promise<boolean> {
  const spans = loopingRun(3, { seed }).end()
  await ledger.export(spans, { retries: true })
  const { traceId } = spans[0]
  const isFlagged = (key: string): boolean =>
    key.startsWith(traceId) &&
    [...destination.copies.get(key)].some(({ events }) =>
      events.some(({ attributes }) => attributes.get(ATTRIBUTES.findingDetector) === 'loop'),
    )
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(50))
    if (
      spans.every((span) => destination.keys.has(keyOf(span))) &&
      [...destination.keys].some(isFlagged) &&
      (await readMetric(addresses.pageUrl, 'spanwatch_forward_backlog')) === 0
    )
      return true
  return false
}

/** Posts the inputs numbered from `first` to a real `serve`, and gives how often each status came. Throws if it suffers. */
export async function fuzzServe(first: number, count: number): Promise<Record<number, number>> {
  const requestFor = await oddRequests()
  const statuses: Record<number, number> = {}
  const rig = new Rig({ storage: 'embedded' })
  const post = async (number: number): Promise<void> => {
    const { signal, encoding, body } = requestFor(number)
    const headers = { 'content-type': CONTENT_TYPES[encoding] }
    const response = await fetch(`${rig.addresses.httpUrl}/v1/${signal}`, { method: 'POST', headers, body })
    const said = await response.text()
    if (response.status >= 500) throw new Error(`Input ${number} drew ${response.status}: ${said}\n${rig.log}`)
    statuses[response.status] = (statuses[response.status] ?? 0) + 1
  }
  try {
    await rig.open()
    for (let from = first; from < first + count; from += INPUTS_IN_A_BATCH) {
      const due = Array.from({ length: Math.min(INPUTS_IN_A_BATCH, first + count - from) }, (_, index) => from + index)
      while (due.length > 0) await Promise.all(due.splice(0, AT_ONCE).map(post))
      if (!(await checkLoop(rig, `after ${from}`)) || /Background work failed|The detector \w+ failed/.test(rig.log))
        throw new Error(
          `serve suffered. Repeat it with: npm run fuzz -- ${INPUTS_IN_A_BATCH} ${from} --serve\n${rig.log}`,
        )
    }
    return statuses
  } finally {
    rig.ledger.isClosed = true
    await rig.close()
  }
}
