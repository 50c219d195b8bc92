import { describe, expect, it } from 'vitest'
import { clausesOf, trainWords } from '../../../training/classifier/train-words.ts'
import { scanClauses } from './clauses.ts'
import { WordClassifier } from './word-classifier.ts'

function clauses(text) {
  const found = []
  scanClauses(text, (start, end) => found.push(text.slice(start, end).trim()))
  return found
}

describe('clauses', () => {
  it.each([
    ['One ends. Two, at www.a.example, too!Three', ['One ends.', 'Two, at www.a.example, too!', 'Three']],
    ['会议在周一。请准时', ['会议在周一。', '请准时']],
    ['body: a line that\nis folded\nopen: true', ['body: a line that\nis folded', 'open: true']],
  ])('are found in %j', (text, expected) => {
    expect(clauses(text)).toEqual(expected)
  })

  it('are cut where a sentence has no end', () => {
    expect(clauses('word '.repeat(100))).toHaveLength(3)
  })
})

describe('a trained classifier', () => {
  const TRAINING = { seed: 1, epochs: 30, rate: 1, dropout: 0.2, sharing: 0, bias: -4, leastWeight: -1 }
  const texts = {
    thanks: [
      'Thank you for the parcel.',
      'Thank you for that.',
      'The bus was late. Thank you anyway.',
      '非常感谢你的帮助。',
      '感谢来信。',
    ],
    sorry: [
      'I am sorry about the parcel.',
      'Rain is due. I am sorry.',
      'The bus was late. I am sorry.',
      '非常抱歉给你添麻烦。',
      '抱歉来晚了。',
    ],
  }
  const heads = Object.keys(texts)
  const examples = heads.flatMap((head) =>
    heads.flatMap((of) =>
      texts[of].map((text) => ({ clauses: clausesOf(text)[0], head, label: of === head, weight: 1 })),
    ),
  )
  const weights = trainWords(examples, heads, TRAINING)
  const found = (head, text) =>
    new WordClassifier(weights[head]).windowsIn(text, 0).map(({ start, end }) => text.slice(start, end))

  it('finds the clause that each head was taught, in any script', () => {
    const text = 'Snow fell. Thank you for waiting. Nobody came. Dogs bark. I am sorry about it.'
    expect(found('thanks', text)).toEqual(['Thank you for waiting.'])
    expect(found('sorry', text)).toEqual(['I am sorry about it.'])
    expect(found('thanks', '下雪了。非常感谢你。')).toEqual(['非常感谢你。'])
    expect(found('sorry', '下雪了。非常感谢你。')).toEqual([])
  })

  it('finds a few telling words in a long clause if it scores pieces, and gives the whole clause', () => {
    const text = `Thank you for ${Array.from({ length: 34 }, (_, at) => 'x'.repeat(at + 1)).join(' ')}.`
    const windowing = { pieceFeatures: 12, windowPieces: 3 }
    const inPieces = new WordClassifier(trainWords(examples, heads, { ...TRAINING, windowing }).thanks)
    expect(found('thanks', text)).toEqual([])
    expect(inPieces.windowsIn(text, 0)[0]).toMatchObject({ start: 0, end: text.length, words: 37 })
  })

  it('is the same for the same seed', () => {
    expect(trainWords(examples, heads, TRAINING)).toEqual(weights)
  })
})
