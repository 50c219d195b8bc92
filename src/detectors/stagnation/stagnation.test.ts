import { describe, expect, it } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { each } from '../../../test/support/loops.ts'
import { ExecutionHistory, StagnationDetector } from '../../index.ts'

const drift = (score) => ({ 'spanwatch.drift_score': score })
const analyzed = (script) => analyzeSpans(script.end(), { only: ['stagnation'], models: noModels })
const scored = (scores, optionsOf = (score) => ({ toolAttributes: drift(score) })) =>
  each(scores, (s, score, i) => s.call('work', { i }, 'ok', optionsOf(score)), { usage: [100, 10] })

describe('on spans', () => {
  it.each([
    [[0.3, 0.301, 0.302], ['no_drift']],
    [[0.5, 0.492, 0.507, 0.501], ['diminishing_returns']],
    [[0.2, 0.3, 0.4, 0.5], ['diminishing_returns']],
    [[0.4, 0.4, 0.4, 0.4, 0.4, 0.4], ['no_drift']],
    [
      [0.6, 0.6, 0.6, 0.3, 0.3, 0.3],
      ['no_drift', 'no_drift'],
    ],
    [[0.3, 0.3], []],
    [[0.5, 0.4, 0.3, 0.2], []],
    [[0.23, 0.22, 0.21, 0.2], []],
    [[0.02, 0.02, 0.02, 0.02], []],
  ])('%j gives %j', async (scores, kinds) => {
    expect((await analyzed(scored(scores))).alarms.map(({ kind }) => kind)).toEqual(kinds)
  })

  it('reports the stretch, its confidence and its cost', async () => {
    const { findings } = await analyzed(scored([0.9, 0.3, 0.301, 0.302, 0.303]))
    const message = 'Drift has stopped moving: from 0.3 to 0.303 over 4 steps.'
    expect(findings).toMatchObject([{ message, confidence: 0.9, count: 4, wasted_tokens: 330 }])
  })

  it('counts a score once where both spans of a step carry it', async () => {
    const onBoth = (score) => ({ attributes: drift(score), toolAttributes: drift(score) })
    expect((await analyzed(scored([0.5, 0.499], onBoth))).findings).toEqual([])
  })

  it('follows scores on the spans of an agent that is invoked again and again', async () => {
    const script = each([0.4, 0.4, 0.4], (s, score, i) => s.agent('worker', (a) => a.say(`Try ${i}`), drift(score)))
    expect((await analyzed(script)).alarms).toMatchObject([{ kind: 'no_drift' }])
  })

  it('says that a run with no scores was not checked', async () => {
    expect((await analyzed(scored([undefined, undefined]))).trace.checks.stagnation).toBe('no_data')
  })
})

describe('the stateless API', () => {
  const detect = (lists, settings) => new StagnationDetector(settings).detect(ExecutionHistory.fromLists(lists))
  const detected = (lists, settings) => detect(lists, settings).filter((result) => result.detected)

  it('answers for each pattern, also on an empty history', () => {
    const patterns = ['spinning', 'oscillation', 'no_drift', 'diminishing_returns']
    expect(detect({})).toEqual(patterns.map((pattern) => ({ pattern, detected: false, confidence: 0, evidence: {} })))
  })

  it('tries the outputs for spinning, then the errors', () => {
    const errorSignatures = ['E', 'E', 'E']
    expect(detected({ phaseOutputs: [...'baaaa'], errorSignatures })).toMatchObject([
      { pattern: 'spinning', evidence: { sample: 'a', count: 4, source: 'phaseOutputs' } },
    ])
    expect(detected({ phaseOutputs: [...'aaab'], errorSignatures })).toMatchObject([
      { pattern: 'spinning', evidence: { sample: 'E', count: 3, source: 'errorSignatures' } },
    ])
  })

  it('needs two different outputs in turn for oscillation', () => {
    expect(detected({ phaseOutputs: [...'cabab'] })).toMatchObject([
      { pattern: 'oscillation', evidence: { samples: ['a', 'b'] } },
    ])
    expect(detected({ phaseOutputs: [...'aba'] })).toEqual([])
    expect(detected({ phaseOutputs: [...'abab'] }, { oscillationCycles: 3 })).toEqual([])
  })

  it('flags more with a larger epsilon', () => {
    const driftScores = [0.5, 0.48, 0.46]
    expect(detected({ driftScores })).toEqual([])
    expect(detected({ driftScores }, { noDriftEpsilon: 0.05 })).toMatchObject([
      { pattern: 'no_drift', confidence: 0.6 },
    ])
  })

  it('names what is wrong with its input', () => {
    expect(() => new StagnationDetector({ noDriftEpsilon: 0 })).toThrow(/noDriftEpsilon/)
    expect(() => ExecutionHistory.fromLists({ driftScores: [Number.NaN] })).toThrow(/driftScores/)
    expect(() => ExecutionHistory.fromLists({ outputs: [] })).toThrow(/outputs/)
  })
})
