import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import type { RunResult } from '../../../src/offline/analyze/index.ts'
import { packagePath } from '../../../src/support/paths.ts'
import { pythonWith } from '../../../test/support/tools.ts'
import { scratchFolder } from './process.ts'

export const PISAMA_VERSION = '0.3.6'

interface Answer {
  /** For each check, the ids of the traces that it flagged. */
  readonly flagged: Record<string, string[]>
  readonly seconds: number
  readonly cpuSeconds: number
}

/** It reads no spans, so it is given what spanwatch read from them, with each text once. */
function argumentsFor({ history }: RunResult, traceId: string) {
  const events = [...history.lanesOf(traceId)].flatMap(({ builder }) => builder.events)
  const steps = events.flatMap((event) => (event.type === 'step' ? event.step : []))
  const calls = steps.flatMap((step) => step.calls)
  const userTexts = steps.flatMap(({ userInput }) => userInput ?? [])
  const documents = steps.flatMap(({ retrieval }) => retrieval?.documents ?? []).map(({ content }) => content)
  const sources = [...documents, ...calls.map(({ result }) => result)].filter(Boolean)
  const model = steps.find((step) => step.model)?.model
  const systemPart = model?.input?.find(({ role }) => role === 'system')?.parts[0]
  return {
    traceId,
    // With no step number or call id, which it would take for progress.
    states: calls.map(({ name, arguments: given, result }) => ({ action: `${name} ${given}`, output: result ?? '' })),
    inputs: [...new Set([...userTexts, ...sources])],
    sources,
    answers: steps.flatMap((step) => (step.calls.length === 0 && step.text ? step.text : [])),
    persona: model?.instructions ?? (systemPart?.type === 'text' ? systemPart.text : ''),
  }
}

export async function runPisama(results: readonly RunResult[], checks: readonly string[]): Promise<Answer> {
  const python = await pythonWith(`pisama-detectors==${PISAMA_VERSION}`)
  const path = join(scratchFolder(), 'runs.json')
  const runs = results.flatMap((result) => result.traces.map(({ trace_id }) => argumentsFor(result, trace_id)))
  writeFileSync(path, JSON.stringify(runs))
  const env = { ...process.env, DO_NOT_TRACK: '1', HF_HUB_OFFLINE: '1' }
  const args = [packagePath('bench/suite/sides/run_pisama.py'), path, ...checks]
  const { stdout } = await promisify(execFile)(python, args, { env, maxBuffer: 2 ** 30 })
  return JSON.parse(stdout)
}
