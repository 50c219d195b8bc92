import { readFileSync } from 'node:fs'
import type { Span } from '../../src/otlp/types.ts'
import { packagePath } from '../../src/support/paths.ts'
import { Script } from './script.ts'

/** `onset` is the index of the step from which it only rewords itself. */
export function writtenPassages(file = 'passages'): { steps: string[]; onset: number | null }[] {
  const lines = readFileSync(packagePath(`test/fixtures/doom/${file}.jsonl`), 'utf8')
    .trim()
    .split('\n')
  return lines.map((line) => JSON.parse(line))
}

/** One model call that reasons in these steps, and replies only if a reply is given. */
export function reasoningRun(
  steps: readonly string[],
  { reply = undefined as string | undefined, seed = 'run' } = {},
): Span[] {
  return new Script({ seed })
    .user('Work this out.')
    .say(reply, { reasoning: steps.join('\n\n') })
    .end()
}
