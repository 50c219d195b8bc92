import { expect, onTestFinished, test } from 'vitest'
import { keyOf } from '../faults/ledger.ts'
import { Destination } from '../faults/servers.ts'
import { isIncidentSpan } from '../support/backend.ts'
import { loopingRun } from '../support/runs.ts'
import { eventually } from '../support/serve.ts'
import { readMetric } from '../support/serve-process.ts'
import { loopOverTraces, startTwoNodes } from '../support/two-nodes.ts'

test('two nodes on two shards share split runs, and one takes over when the other dies for good', async () => {
  const destination = await new Destination().listen()
  onTestFinished(() => destination.close())
  const { nodes, expectAsAnalyzed } = await startTwoNodes({
    forward: { url: `${destination.url}/v1/traces`, hold_seconds: 1 },
    pipeline: { adopt_after_seconds: 5 },
  })
  const expectForwarded = (spans) =>
    eventually(() => expect(spans.map(keyOf).filter((key) => !destination.keys.has(key))).toEqual([]))

  const [trace, conversation] = [loopingRun(8).end(), loopOverTraces('chat')]
  const turns = [...new Set(conversation.map(({ traceId }) => traceId))]
  await Promise.all(
    nodes.map(async (node, half) => {
      for (const span of trace.filter((_, index) => (index >> 1) % 2 === half)) await node.send([span])
      await node.send(conversation.filter(({ traceId }) => turns.indexOf(traceId) % 2 === half))
    }),
  )
  const findings = await expectAsAnalyzed([...trace, ...conversation])
  const loops = findings.filter(({ detector }) => detector === 'loop')
  expect(loops.map(({ count }) => count).sort()).toEqual([6, 8])
  await expectForwarded([...trace, ...conversation])

  const [queued, held] = ['queued', 'held'].map((seed) => loopingRun(3, { seed }).end())
  const [survivor, doomed] = nodes
  destination.mood = 'refusing'
  await doomed.send(queued)
  await eventually(async () =>
    expect(await readMetric(doomed.pageUrl, 'spanwatch_forward_backlog')).toBeGreaterThanOrEqual(queued.length),
  )
  await doomed.send(held)
  await doomed.stop('SIGKILL')
  destination.mood = 'well'
  await expectForwarded([...queued, ...held])
  await expectAsAnalyzed([...trace, ...conversation, ...queued, ...held])
  await eventually(() => expect(survivor.output.stderr).toContain('Took over what node-1 had left'))
  for (const span of [...queued, ...held]) expect(destination.copies.count(keyOf(span))).toBe(1)
  await eventually(() => {
    const incidents = [...destination.copies.entries()].flatMap(([, [span]]) => (isIncidentSpan(span) ? span : []))
    for (const [{ traceId }] of [queued, held])
      expect(incidents.filter((span) => span.traceId === traceId)).toHaveLength(1)
  })
})
