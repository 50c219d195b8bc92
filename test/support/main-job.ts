import { expect } from 'vitest'
import { eventually } from './serve.ts'

/**
 * For a run of three equal rounds at $0.01 each against a budget of $0.015, whose root is still open: both findings
 * are in SQL, on the right spans, and in the terminal and the metrics.
 */
export async function expectCaughtWhileRunning(serve, { traceId, spanIds }) {
  const sql = `SELECT detector, kind, span_id FROM findings WHERE trace_id = '${traceId}' AND severity != 'info' ORDER BY detector`
  await eventually(async () =>
    expect(await serve.query(sql)).toEqual([
      { detector: 'cost', kind: 'budget', span_id: spanIds[2] },
      { detector: 'loop', kind: 'spinning', span_id: spanIds[5] },
    ]),
  )
  await eventually(async () => {
    const [stored] = await serve.query('SELECT count() AS texts, max(length(vector)) AS dimensions FROM embeddings')
    expect(stored).toEqual({ texts: expect.toSatisfy((count) => count > 0), dimensions: 384 })
  })
  expect(await serve.query(`SELECT ended, spans FROM traces WHERE trace_id = '${traceId}'`)).toEqual([
    { ended: false, spans: 6 },
  ])
  expect(serve.output.stdout).toMatch(/warning +loop\/spinning +shop › search\n +Same call and same result 3 times/)
  expect(await serve.metrics()).toContain(
    'spanwatch_findings_total{detector="loop",kind="spinning",severity="warning",service="shop"} 1\n',
  )
}
