import type { Inference, PremiseAndClaim } from '../types.ts'
import { type BertShape, bert } from './bert.ts'
import { type EncoderSpec, encoderOf } from './encoder.ts'

export interface InferenceSpec extends EncoderSpec {
  readonly shape: BertShape
}

const MAX_TOKENS = 200

export async function infer(spec: InferenceSpec, pairs: readonly PremiseAndClaim[]): Promise<Inference[]> {
  const encoder = await encoderOf(spec, (path) => bert(path, spec.shape, 'roberta'))
  const [start = 0, separator = 0] = encoder.tokenizer.encode('').ids
  const tokens = (text: string): number[] => encoder.tokenize(text).slice(0, MAX_TOKENS)
  const inferences: Inference[] = []
  for (const { premise, claim } of pairs) {
    const outputs = await encoder.run([start, ...tokens(premise), separator, separator, ...tokens(claim), separator])
    const odds = Array.from(Object.values(outputs)[0]?.data as Float32Array, Math.exp)
    const total = odds.reduce((sum, value) => sum + value, 0)
    const [contradiction = 0, entailment = 0] = odds.map((value) => value / total)
    inferences.push({ contradiction, entailment })
  }
  return inferences
}
