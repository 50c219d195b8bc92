import { createSetup } from '../../config/setup.ts'
import type { Difference } from '../../offline/replay/difference.ts'
import { replay } from '../../offline/replay/index.ts'
import { findTrace } from '../../store/reading/find-trace.ts'
import { messageOf } from '../../support/errors.ts'
import { formatCount, plural } from '../../support/text.ts'
import { type CommonOptions, contextOf, modelsOf } from '../context.ts'
import { renderFinding } from '../render/finding.ts'
import { withStore } from '../store.ts'
import { colors, jsonLine, note, print, safe, showStatus } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly format: 'pretty' | 'jsonl'
  readonly since?: Date
  readonly until?: Date
  readonly service?: string
  readonly trace?: string
  readonly write?: boolean
}

export async function run(options: Options): Promise<void> {
  const context = await contextOf(options)
  const { since, until, service, write = false, detectors: only } = options
  const models = modelsOf(context)
  const setup = createSetup(context.config, models, {
    onDetectorError: (detector, error) => context.logger.error(`The detector ${detector} failed: ${messageOf(error)}`),
  })
  const counts = { appeared: 0, vanished: 0, changed: 0, unchanged: 0 }
  let traceCount = 0
  try {
    await withStore(context, async (store) => {
      const traces = options.trace === undefined ? { since, until, service } : [await findTrace(store, options.trace)]
      for await (const result of replay(store, setup, { traces, only, write })) {
        traceCount += result.traces.length
        counts.unchanged += result.unchanged
        for (const difference of result.differences) {
          counts[difference.change]++
          await print(
            ...(options.format === 'jsonl' ? [jsonLine({ type: 'difference', ...difference })] : render(difference)),
          )
        }
        showStatus(`Replayed ${plural(traceCount, 'trace')}`)
      }
    })
  } finally {
    await models.close()
  }
  const tally = Object.entries(counts).map(([change, count]) => `${formatCount(count)} ${change}`)
  if (options.format === 'jsonl')
    await print(jsonLine({ type: 'replay', traces: traceCount, ...counts, written: write }))
  else await print(`${plural(traceCount, 'trace')} replayed. Findings: ${tally.join(', ')}.`)
  note(write ? 'The stored findings are now these.' : 'Nothing was written. To keep these findings, add --write.')
}

function render({ change, finding, before }: Difference): string[] {
  const paint = { appeared: colors.red, vanished: colors.green, changed: colors.yellow }[change]
  const was = before ? ` (was ${before.severity} ${safe(before.kind)} at span ${before.span_id})` : ''
  return [paint(change) + was, ...renderFinding(finding, { withTime: true }), '']
}
