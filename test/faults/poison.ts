import type { Span } from '../../src/otlp/types.ts'
import type { Random } from '../fuzz/random.ts'
import { attributes, makeSpan, Script } from '../support/script.ts'
import { POISON } from './servers.ts'

const CALL = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'search' }

/** Valid spans, each in a trace of its own, that are hard on storage or the checks, or that the destination never takes. */
export function poisonSpans(random: Random, seed: string): Span[] {
  const spanWith = (values: Record<string, unknown>, number = 0): Span =>
    makeSpan({
      traceId: new Script({ seed: `${seed} ${number}` }).traceId,
      attributes: attributes({ ...CALL, ...values }),
    })
  const makers = [
    () => [spanWith({ [POISON]: 400 })],
    () => [spanWith({ [POISON]: 500 })],
    () => [spanWith({ 'gen_ai.conversation.id': seed.padEnd(300_000, "'x") })],
    () => [spanWith({ 'spanwatch.state': `${'{"a":'.repeat(6000)}1${'}'.repeat(6000)}` })],
    () =>
      Array.from({ length: 30 }, (_, number) =>
        spanWith({ 'gen_ai.conversation.id': `${seed} ${number}`.padEnd(10_000, 'x') }, number),
      ),
  ]
  return random.pick(makers)()
}
