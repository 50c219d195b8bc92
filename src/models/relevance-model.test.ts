import { afterAll, expect, test } from 'vitest'
import { silentLogger } from '../support/log.ts'
import { modelsSchema, openModels } from './index.ts'
import { ModelUnavailableError } from './types.ts'

const open = (settings = {}) => openModels(modelsSchema.parse(settings), { logger: silentLogger })
const models = open()
afterAll(() => models.close())

const query = 'How tall is the lighthouse?'
const answer = 'The lighthouse is 41 metres tall.'
const filler = 'Gulls nest on the cliffs in spring. '

test('gives, in 8 bits, the scores of a plain NumPy forward pass over the same weights to within a half', async () => {
  const scores = await models.relevance([answer, filler].map((passage) => ({ query, passage })))
  expect(scores).toEqual([expect.closeTo(9.674, 0), expect.closeTo(-11.242, 0)])
}, 120_000)

test('finds an answer at the end of a long passage', async () => {
  const long = filler.repeat(100)
  const [without, withAnswer] = await models.relevance([long, long + answer].map((passage) => ({ query, passage })))
  expect(without).toBeLessThan(-5)
  expect(withAnswer).toBeGreaterThan(0)
}, 120_000)

test.each(['enabled', 'relevance'])('says how to turn it on when models.%s is false', async (setting) => {
  const off = open({ [setting]: false })
  await expect(off.relevance([{ query, passage: answer }])).rejects.toThrow(ModelUnavailableError)
  await expect(off.relevance([{ query, passage: answer }])).rejects.toThrow(`models.${setting} is false`)
  await off.close()
})
