import { expect, test } from 'vitest'
import { Postings } from './postings.ts'

test('a term counts once in each passage, and its latest come first', () => {
  const postings = new Postings()
  for (const [passage, text] of ['a b a', 'b', 'a c c', 'a b'].entries())
    for (const term of text.split(' ')) postings.add(term, passage)
  const latest = (term, limit) => {
    const passages = []
    postings.forLatest(term, limit, (passage) => passages.push(passage))
    return passages
  }
  expect(['a', 'b', 'c', 'd'].map((term) => postings.countOf(term))).toEqual([3, 3, 1, 0])
  expect([latest('a', 9), latest('b', 2), latest('c', 9), latest('d', 9)]).toEqual([[3, 2, 0], [3, 1], [2], []])
})
