import type { Step } from '../history/step.ts'
import type { Annotations } from './index.ts'

/** Whether someone gave the agent a new turn at this step, and so may have asked for the same thing again. */
export function isAskedAnew(step: Step, annotations: Annotations): boolean {
  return (
    step.previous?.first.traceId !== step.first.traceId ||
    annotations.inputs(step).some(({ role, author }) => role === 'user' && author !== 'tool' && author !== 'harness')
  )
}
