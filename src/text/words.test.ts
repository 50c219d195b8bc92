import { expect, test } from 'vitest'
import { termsOf } from './terms.ts'
import { nameWords, tokensOf, wordsOf } from './words.ts'

test.each([
  ["Don't re-run Q3's café", ['don', 't', 're', 'run', 'q', 's', 'cafe']],
  ['It’s “done” — 3 × ✓', ['it', 's', 'done']],
  ['Где мой Заказ?', ['где', 'мои', 'заказ']],
  ['订单已经取消', ['订单', '已经', '取消']],
  ['मेरा ऑर्डर', ['मेरा', 'ऑर्डर']],
  ['주문 취소', ['주문', '취소']],
])('the words of %s', (text, words) => {
  expect(wordsOf(text)).toEqual(words)
})

test('tokens keep their case, and numbers and paths stay whole', () => {
  expect(tokensOf('See src/app.ts: 3.5 for Q3, 取消订单.')).toEqual([
    'See',
    'src/app.ts',
    '3.5',
    'for',
    'Q3',
    '取消',
    '订单',
  ])
})

test('terms are stems without function words', () => {
  expect(termsOf('The refunds were refunded')).toEqual(['refund', 'refund'])
})

test('names are split however they are written', () => {
  for (const name of ['startDate', 'start_date', 'START-DATE', 'start/date'])
    expect(nameWords(name)).toEqual(['start', 'date'])
})
