import { appendFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { encodeTracesJson } from '../../../src/otlp/json/encode.ts'
import { packagePath } from '../../../src/support/paths.ts'
import { agentTraffic, inExports, SHAPES } from '../../traffic/index.ts'
import { figure, median, medianRatio, repeat, spread } from '../figures.ts'
import { runProgram } from '../sides/command.ts'
import { scratchFolder } from '../sides/process.ts'
import { configFile, TEXT_ONLY } from '../sides/spanwatch.ts'
import { atLeast, atMost, type Line, type Settings } from '../table.ts'

const RUNS = 200
const GROWTH = 10
const FLAT = 1.5
/** The large file takes minutes. */
const MOST_ROUNDS = { growth: 1, workers: 3 }
const STARTS = 7

function fileOf(runs: number): string {
  const path = join(scratchFolder(), 'spans.jsonl')
  for (const spans of inExports(agentTraffic('analyze', SHAPES['10 KB'], runs)))
    appendFileSync(path, `${encodeTracesJson(spans)}\n`)
  return path
}

export const analyzeGrowth = (settings: Settings) => growthOf('analyze', settings)
export const importGrowth = (settings: Settings) => growthOf('import', settings)

async function* growthOf(command: 'analyze' | 'import', { repeats, scale }: Settings): AsyncGenerator<Line> {
  const files = { small: fileOf(RUNS * scale), large: fileOf(GROWTH * RUNS * scale) }
  const storage = () => (command === 'import' ? ['--data', scratchFolder()] : [])
  const run = (path: string) =>
    runProgram([command, path, ...storage(), '--format', 'jsonl', '--config', configFile(TEXT_ONLY)])
  const rounds = await repeat(Math.min(repeats, MOST_ROUNDS.growth), async () => ({
    small: await run(files.small),
    large: await run(files.large),
  }))
  const [small, large] = (['small', 'large'] as const).map((side) => {
    const seconds = rounds.map((round) => round[side].seconds)
    const megabytes = rounds.map((round) => round[side].megabytes)
    const cpu = figure(median(rounds.map((round) => round[side].cpuSeconds)))
    const size = figure(statSync(files[side]).size / 2 ** 20)
    const text = `${size} MB file: ${spread(seconds, ' s')}; ${cpu} s CPU; ${spread(megabytes, ' MB')}`
    return { seconds, megabytes, text }
  })
  const time = atMost(medianRatio(large.seconds, small.seconds), { target: GROWTH + 1, unit: '×' })
  const memory = atMost(medianRatio(large.megabytes, small.megabytes), { target: FLAT, unit: '×' })
  yield {
    measure: `\`${command}\` on a file ten times as large, models off`,
    ours: large.text,
    beside: small.text,
    result: `Time ${time}. Memory ${memory}`,
  }
}

export async function* analyzeWorkers({ repeats, scale }: Settings): AsyncGenerator<Line> {
  const path = fileOf(GROWTH * RUNS * scale)
  const analyze = (workers: number) =>
    runProgram(['analyze', path, '--format', 'jsonl', '--config', configFile({ ...TEXT_ONLY, pipeline: { workers } })])
  const rounds = await repeat(Math.min(repeats, MOST_ROUNDS.workers), async () => ({
    one: await analyze(1),
    two: await analyze(2),
  }))
  const [one, two] = (['one', 'two'] as const).map((side) => {
    const seconds = rounds.map((round) => round[side].seconds)
    const cpu = figure(median(rounds.map((round) => round[side].cpuSeconds)))
    const peak = figure(median(rounds.map((round) => round[side].megabytes)))
    return { seconds, text: `${spread(seconds, ' s')}; ${cpu} s CPU; ${peak} MB` }
  })
  yield {
    measure: '`analyze`, models off, two workers against one',
    ours: two.text,
    beside: one.text,
    result: atLeast(medianRatio(one.seconds, two.seconds), { target: 1.5, aim: 1.9, unit: '×' }),
  }
}

export async function* startUp(): AsyncGenerator<Line> {
  const small = ['analyze', packagePath('test/fixtures/cases/traces/healthy-run.json')]
  const commands = {
    '`--help`': ['--help'],
    '`analyze` on one short run, models off': [...small, '--config', configFile(TEXT_ONLY)],
    '`analyze` on one short run, models on': small,
  }
  for (const [measure, args] of Object.entries(commands)) {
    const rounds = await repeat(STARTS, () => runProgram(args))
    yield {
      measure,
      ours: spread(
        rounds.map(({ seconds }) => 1000 * seconds),
        ' ms',
      ),
    }
  }
}
