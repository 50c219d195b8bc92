import { MEGABYTE } from '../../support/bytes.ts'
import { plural } from '../../support/text.ts'
import { describeRejections } from '../decoding.ts'
import type { Batch } from '../types.ts'
import { CutOffError, FileError, NotTracesError } from './errors.ts'
import { readParts } from './formats.ts'
import { JsonSplitter } from './json-documents.ts'
import { unwrap } from './unwrap.ts'

/** `isLoss` is false where what was left out holds no spans or logs. */
export type OnProblem = (message: string, place: string | undefined, isLoss: boolean) => void

const MAX_WHOLE_BYTES = 8 * MEGABYTE
const REJECTIONS_SHOWN = 10

/** The records in one file's bytes. Throws `FileError`. With `keepsGoing`, each bad line is reported and skipped. */
export async function* readStream(
  source: AsyncIterable<Buffer>,
  onProblem: OnProblem,
  maxWholeBytes = MAX_WHOLE_BYTES,
  keepsGoing = false,
): AsyncGenerator<Batch> {
  const splitter = new JsonSplitter(maxWholeBytes)
  const unwrapped = await unwrap(source)
  const seen = { parts: 0, records: 0, rejected: 0, reports: 0, metrics: 0 }
  const reportsShown = keepsGoing ? Number.POSITIVE_INFINITY : REJECTIONS_SHOWN
  let firstRejection: FileError | undefined
  const onBadLine = ({ message, place }: FileError): void => {
    seen.rejected++
    if (++seen.reports <= reportsShown) onProblem(`skipped a line: ${message}`, place, true)
  }
  try {
    for await (const { content, place } of readParts(unwrapped.cursor, splitter, keepsGoing ? onBadLine : undefined)) {
      seen.parts++
      if (content === 'metrics') {
        if (++seen.metrics === 1) onProblem('skipped metrics, which are not analysed', undefined, false)
        continue
      }
      const { spans, logs, rejected } = content
      seen.records += spans.length + logs.length
      seen.rejected += rejected
      if (rejected > 0) {
        firstRejection ??= new FileError(`no record in it is valid: ${content.reasons.join('; ')}`, place)
        if (++seen.reports <= reportsShown) onProblem(describeRejections(content), place, true)
      }
      if (spans.length + logs.length > 0) yield { spans, logs }
    }
    if (unwrapped.isCutOff) throw new CutOffError('the gzip stream is cut off before its end')
  } catch (error) {
    if (seen.parts === 0) throw error
    // After traces, something else is damage, and not a file to pass over.
    if (error instanceof NotTracesError) throw new FileError(error.message, error.place)
    if (!(error instanceof CutOffError)) throw error
    onProblem(`${error.message}. What comes before it was read`, error.place, true)
  }
  if (firstRejection && seen.records === 0) throw firstRejection
  if (seen.reports > reportsShown) onProblem(`rejected ${plural(seen.rejected, 'record')} in all`, undefined, true)
}
