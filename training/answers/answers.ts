import { groundingFaults } from '../../src/detectors/grounding/index.ts'
import { groundingOptions } from '../../src/detectors/grounding/options.ts'
import { ruleFaults } from '../../src/detectors/hallucination/index.ts'
import { type Answer, AnswerFinder } from '../../src/detectors/shared/sources/answers.ts'
import type { Rule } from '../../src/detectors/shared/sources/faults.ts'
import { annotations, caches, type LabelledRun } from './labelled-runs.ts'

const options = groundingOptions.parse({})

/** A run's answers. Each sees only the sources before it until the next is asked for. */
export function* answersOf({ operations }: LabelledRun): Generator<Answer> {
  const context = { options, caches, annotations, history: {}, skipped() {} }
  const finder = new AnswerFinder(context as unknown as ConstructorParameters<typeof AnswerFinder>[0])
  for (const operation of operations) {
    const answer = finder.next(operation)
    if (answer) yield answer
  }
}

/** The rules of `hallucination` and `grounding` that need no model and find a fault in an answer. */
export function rulesBrokenBy(answer: Answer): Rule[] {
  return [...new Set([...ruleFaults(answer), ...groundingFaults(answer, options)].map(({ basis }) => basis as Rule))]
}
