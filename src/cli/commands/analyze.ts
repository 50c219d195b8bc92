import { SEVERITIES, type Severity } from '../../detectors/detector.ts'
import { analyze } from '../../offline/analyze/index.ts'
import { plural } from '../../support/text.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { collectAfterGrowthOf } from '../heap.ts'
import { readFiles } from '../read-files.ts'
import { renderFinding } from '../render/finding.ts'
import { Tally } from '../render/tally.ts'
import { withSetup } from '../setup.ts'
import { jsonLine, print, showStatus } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly format: 'pretty' | 'jsonl'
  readonly failOn?: Severity
}

const HEAP_GROWTH_BYTES = 64 * 1024 * 1024

export async function run(files: string[], options: Options): Promise<number> {
  collectAfterGrowthOf(HEAP_GROWTH_BYTES)
  const context = await contextOf(options)
  const { logger } = context
  const tally = new Tally()
  await withSetup(context, async (setup) => {
    for await (const { findings, traces } of analyze(readFiles(files, logger), setup)) {
      for (const finding of findings) tally.addFinding(finding)
      for (const trace of traces) tally.addTrace(trace)
      if (options.format === 'jsonl')
        await print(
          ...findings.map((finding) => jsonLine({ type: 'finding', ...finding })),
          ...traces.map((trace) => jsonLine({ type: 'trace', ...trace })),
        )
      else await print(...findings.flatMap((finding) => [...renderFinding(finding), '']))
      showStatus(`Checked ${plural(tally.traces, 'trace')}`)
    }
  })
  if (tally.traces === 0) logger.warn('The input holds no spans.')
  if (options.format === 'pretty') await print(...tally.render())
  const failing = options.failOn ? SEVERITIES.slice(SEVERITIES.indexOf(options.failOn)) : []
  return failing.some((severity) => tally.findings[severity] > 0) ? 1 : 0
}
