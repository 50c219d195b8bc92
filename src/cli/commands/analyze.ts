import type { Severity } from '../../detectors/incident.ts'
import { SEVERITIES } from '../../detectors/incident.ts'
import { analyzeInParallel } from '../../offline/analyze/parallel.ts'
import { BlindSpots } from '../../offline/blind-spots.ts'
import { collectAfterGrowthOf } from '../../support/heap.ts'
import { plural } from '../../support/text.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { EXIT_BAD_INPUT, EXIT_FAILED } from '../exit.ts'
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
  const blindSpots = new BlindSpots()
  let firstLoss: string | undefined
  const batches = readFiles(files, logger, (message) => {
    firstLoss ??= message
  })
  await withSetup(context, async (setup, host) => {
    for await (const { findings, traces } of analyzeInParallel(batches, setup, host)) {
      for (const finding of findings) tally.addFinding(finding)
      for (const trace of traces) {
        tally.addTrace(trace)
        blindSpots.add(trace)
      }
      if (options.format === 'jsonl')
        await print(
          ...findings.map((finding) => jsonLine({ type: 'finding', ...finding })),
          ...traces.map((trace) => jsonLine({ type: 'trace', ...trace })),
        )
      else await print(...findings.flatMap((finding) => [...renderFinding(finding), '']))
      showStatus(`Checked ${plural(tally.traces, 'trace')}`)
    }
  })
  if (tally.traces === 0 && !options.failOn) logger.warn('The input holds no spans.')
  if (options.format === 'pretty') await print(...tally.render())
  if (!options.failOn) return 0

  if (firstLoss !== undefined) {
    logger.error(`--fail-on cannot pass input that was read only in part. ${firstLoss}.`)
    return EXIT_BAD_INPUT
  }
  const unjudged = blindSpots.describe()
  for (const reason of unjudged) logger.error(`--fail-on cannot pass what was not judged. ${reason}`)
  const isMet = SEVERITIES.slice(SEVERITIES.indexOf(options.failOn)).some((severity) => tally.findings[severity] > 0)
  return isMet || unjudged.length > 0 ? EXIT_FAILED : 0
}
