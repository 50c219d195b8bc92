import type { QueryAndPassage } from '../types.ts'
import { type BertShape, bert } from './bert.ts'
import { type EncoderSpec, encoderOf } from './encoder.ts'

export interface RelevanceSpec extends EncoderSpec {
  readonly shape: BertShape
}

const MAX_QUERY_TOKENS = 64
const PASSAGE_TOKENS = 256
/** So that an answer on the edge of one window is whole in the next. */
const OVERLAP_TOKENS = 48

/** A long passage scores as its best window. */
export async function relevance(spec: RelevanceSpec, pairs: readonly QueryAndPassage[]): Promise<number[]> {
  const encoder = await encoderOf(spec, (path) => bert(path, spec.shape, 'classifier'))
  const [start = 0, separator = 0] = encoder.tokenizer.encode('').ids
  const scores: number[] = []
  for (const { query, passage } of pairs) {
    const first = [start, ...encoder.tokenize(query).slice(0, MAX_QUERY_TOKENS), separator]
    const tokens = encoder.tokenize(passage)
    let best = Number.NEGATIVE_INFINITY
    for (let at = 0; at === 0 || at + OVERLAP_TOKENS < tokens.length; at += PASSAGE_TOKENS - OVERLAP_TOKENS) {
      const second = [...tokens.slice(at, at + PASSAGE_TOKENS), separator]
      const outputs = await encoder.run([...first, ...second], [...first.map(() => 0), ...second.map(() => 1)])
      best = Math.max(best, Number(Object.values(outputs)[0]?.data[0]))
    }
    scores.push(best)
  }
  return scores
}
