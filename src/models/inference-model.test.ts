import { afterAll, expect, test } from 'vitest'
import { silentLogger } from '../support/log.ts'
import { modelsSchema, openModels } from './index.ts'

const open = (settings = {}) => openModels(modelsSchema.parse(settings), { logger: silentLogger })
const models = open()
afterAll(() => models.close())

const premise = 'The ferry runs all winter.'

test('gives the scores of a plain NumPy forward pass over the same weights', async () => {
  const claims = ['The ferry stops for the winter.', 'There is a boat in January.']
  expect(await models.infer(claims.map((claim) => ({ premise, claim })))).toEqual([
    { contradiction: expect.closeTo(0.978, 2), entailment: expect.closeTo(0.011, 2) },
    { contradiction: expect.closeTo(0.489, 2), entailment: expect.closeTo(0.019, 2) },
  ])
}, 300_000)

test('names the setting that turned it off', async () => {
  await expect(open({ inference: false }).infer([{ premise, claim: premise }])).rejects.toThrow('models.inference')
})
