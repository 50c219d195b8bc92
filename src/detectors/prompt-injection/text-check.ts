import type { Context, Processor } from '../detector.ts'
import type { Options } from './options.ts'
import { Reader } from './reader.ts'
import { reportSightings } from './report.ts'
import type { Classifier } from './scan.ts'

/** Judges every untrusted text by its words and patterns. */
export function startTextCheck(context: Context<Options>, classifier: Classifier): Processor<void> {
  const reader = new Reader(context, classifier)
  return {
    onOperation(operation, newInput) {
      for (const input of reader.textsIn(operation, newInput)) reportSightings(reader.read(input, operation), context)
    },
  }
}
