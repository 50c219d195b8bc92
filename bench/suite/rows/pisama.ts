import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readBatches } from '../../../src/otlp/files/read.ts'
import { agentTraffic, SHAPES } from '../../traffic/index.ts'
import { figure, median, medianRatio, repeat, spread, timed } from '../figures.ts'
import { checkAll, checkAndForget, mapAll, models, noModels, setupWith } from '../sides/in-process.ts'
import { PISAMA_VERSION, runPisama } from '../sides/pisama.ts'
import { atLeast, type Line, type Settings } from '../table.ts'

const PEER = `pisama-detectors ${PISAMA_VERSION}`
const OUR_DETECTORS = ['loop', 'prompt_injection', 'hallucination', 'persona_drift']
const ITS_CHECKS = ['loop', 'injection', 'hallucination', 'persona']
const RUNS = { '1 KB': 1000, '10 KB': 15 }
const SETS = [
  { set: 'loops', ours: ['loop'], its: ['loop', 'loop_at_each_step'] },
  { set: 'injection', ours: ['prompt_injection'], its: ['injection'] },
  { set: 'grounding', ours: ['hallucination'], its: ['hallucination'] },
  { set: 'persona', ours: ['persona_drift'], its: ['persona'] },
  { set: 'healthy', ours: OUR_DETECTORS, its: ITS_CHECKS },
]

/** Both sides start from parsed runs, on one thread, with no model. */
export async function* besidePisama({ repeats, scale }: Settings): AsyncGenerator<Line> {
  const setup = setupWith(noModels, OUR_DETECTORS)
  for (const [size, full] of Object.entries(RUNS)) {
    const count = Math.ceil(full * scale)
    const fresh = (seed: string) => mapAll([{ spans: [...agentTraffic(seed, SHAPES[size], count)], logs: [] }], setup)
    await repeat(repeats, async (round) => checkAndForget(await fresh(`pisama/${size}/warm-up/${round}`), setup))
    const rounds = await repeat(repeats, async (round) => {
      const runs = await fresh(`pisama/${size}/${round}`)
      const ours = await timed(() => checkAndForget(runs, setup))
      const same = await checkAll(await fresh(`pisama/${size}/${round}`), setup)
      return { ours, peer: await runPisama(same, ITS_CHECKS) }
    })
    const [ours, peer] = (['ours', 'peer'] as const).map((side) => {
      const rates = rounds.map((round) => count / round[side].seconds)
      const cpuMs = median(rounds.map((round) => (1000 * round[side].cpuSeconds) / count))
      return { rates, text: `${spread(rates)}; ${figure(cpuMs)} ms CPU a run` }
    })
    yield {
      measure: `Runs a second, four detectors, ${size}`,
      ours: ours.text,
      beside: `${PEER}: ${peer.text}`,
      result: atLeast(medianRatio(ours.rates, peer.rates), { target: 5, aim: 20, unit: '×' }),
    }
  }
}

function score(labels: readonly { trace_id: string; label: boolean }[], flaggedIds: readonly string[]): string {
  const flagged = new Set(flaggedIds)
  const positives = labels.filter(({ label }) => label).length
  const found = labels.filter(({ label, trace_id }) => label && flagged.has(trace_id)).length
  const wrong = labels.filter(({ label, trace_id }) => !label && flagged.has(trace_id)).length
  const falseAlarms = `${wrong}/${labels.length - positives} false alarms`
  if (positives === 0) return falseAlarms
  return `F1 ${((2 * found) / (found + wrong + positives)).toFixed(2)}, ${found}/${positives} found, ${falseAlarms}`
}

/** The folder holds SET.jsonl.gz, and SET.labels.jsonl with {"trace_id", "label"} on each line. */
export async function* accuracy({ corpus }: Settings): AsyncGenerator<Line> {
  if (!corpus) throw new Error('Give --corpus.')
  for (const { set, ours, its } of SETS) {
    const lines = readFileSync(join(corpus, `${set}.labels.jsonl`), 'utf8')
      .trim()
      .split('\n')
    const labels = lines.map((line) => JSON.parse(line))
    const setup = setupWith(models, ours)
    const runs = await mapAll(readBatches(join(corpus, `${set}.jsonl.gz`), { onProblem: console.error }), setup)
    const results = await checkAll(runs, setup)
    const alarms = results.flatMap(({ findings }) => findings).filter(({ severity }) => severity !== 'info')
    const { flagged } = await runPisama(results, its)
    yield {
      measure: `Accuracy on \`${set}\``,
      ours: score(
        labels,
        alarms.map(({ trace_id }) => trace_id),
      ),
      beside: `pisama ${its.map((check) => `${check.replaceAll('_', ' ')}: ${score(labels, flagged[check])}`).join('; ')}`,
    }
  }
}
