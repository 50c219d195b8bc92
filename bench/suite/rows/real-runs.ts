import { join } from 'node:path'
import { readBatches } from '../../../src/otlp/files/read.ts'
import type { Span } from '../../../src/otlp/types.ts'
import { packagePath } from '../../../src/support/paths.ts'
import { builtAt } from '../../../test/support/tools.ts'
import { figure, median, repeat, spread } from '../figures.ts'
import { bytesIn, type Export, encodeExports, flood, spansIn } from '../load.ts'
import { runProgram, type Usage } from '../sides/command.ts'
import { using } from '../sides/process.ts'
import { fullyChecking, startSpanwatch } from '../sides/spanwatch.ts'
import { atLeast, type Line, type Settings } from '../table.ts'

const LAST_RELEASE = { version: '0.1.0', commit: 'e498d58' }
const GOALS = { wild: { target: 3, aim: 8 }, retrieval: { target: 5, aim: 20 } }
const MOST_ROUNDS = 3

function fileOf(set: string, { corpus }: Settings): string {
  if (!corpus) throw new Error(`Give --corpus, with the folder that holds ${set}.jsonl.gz.`)
  return join(corpus, `${set}.jsonl.gz`)
}

const textOf = ({ cpuSeconds, seconds, megabytes }: Usage): string =>
  `${figure(cpuSeconds)} s CPU; ${figure(seconds)} s; ${figure(megabytes)} MB`

/** The release takes minutes, so it runs once, between two runs of this code. The slower of those counts. */
export async function* besideRelease(settings: Settings): AsyncGenerator<Line> {
  const files = Object.entries(GOALS).map(([set, goal]) => ({ set, goal, path: fileOf(set, settings) }))
  const release = join(await builtAt(LAST_RELEASE.commit, packagePath('.')), 'dist/cli/main.js')
  for (const { set, goal, path } of files) {
    const args = ['analyze', path, '--format', 'jsonl']
    const [before, theirs, after] = [await runProgram(args), await runProgram(args, release), await runProgram(args)]
    const ours = before.cpuSeconds > after.cpuSeconds ? before : after
    yield {
      measure: `CPU time of \`analyze\` on \`${set}\`, default settings`,
      ours: textOf(ours),
      beside: `Release ${LAST_RELEASE.version}: ${textOf(theirs)}`,
      result: atLeast(theirs.cpuSeconds / ours.cpuSeconds, { ...goal, unit: '× less' }),
    }
  }
}

async function exportsOf(path: string): Promise<Export[]> {
  const spans: Span[] = []
  for await (const batch of readBatches(path, { onProblem: console.error })) spans.push(...batch.spans)
  return encodeExports(spans)
}

/** Each round has a new process, which has seen none of the texts. Other real runs warm it up. */
export async function* realRuns(settings: Settings): AsyncGenerator<Line> {
  const [warmUp, exports] = [await exportsOf(fileOf('healthy', settings)), await exportsOf(fileOf('wild', settings))]
  const spans = spansIn(exports)
  const rounds = await repeat(Math.min(settings.repeats, MOST_ROUNDS), () =>
    using(startSpanwatch().then(fullyChecking), async (side) => {
      await flood(side.url, warmUp)
      await side.finished(spansIn(warmUp))
      const [start, cpuBefore] = [performance.now(), side.process.cpuSeconds]
      await flood(side.url, exports)
      await side.finished(spansIn(warmUp) + spans)
      const cpuMs = (1000 * (side.process.cpuSeconds - cpuBefore)) / spans
      return { rate: (1000 * spans) / (performance.now() - start), cpuMs, peak: side.process.peakMegabytes }
    }),
  )
  const [rates, cpuMs, peaks] = (['rate', 'cpuMs', 'peak'] as const).map((key) => rounds.map((round) => round[key]))
  yield {
    measure: `Spans a second, stored and fully checked, \`wild\` (${figure(spans)} spans of ${figure(bytesIn(exports) / spans / 1000)} KB)`,
    ours: `${spread(rates)}; ${figure(median(cpuMs))} ms CPU a span; ${figure(median(peaks))} MB`,
  }
}
