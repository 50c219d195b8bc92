import { afterAll, expect, it } from 'vitest'
import { silentLogger } from '../support/log.ts'
import { modelsSchema, openModels } from './index.ts'
import { nearest } from './vectors.ts'

const open = (settings) => openModels(modelsSchema.parse({ workers: 1, ...settings }), { logger: silentLogger })
const models = open({})
afterAll(() => models.close())

it('puts a sentence nearest to its translations', { timeout: 300_000 }, async () => {
  const english = await models.embedMultilingual(['The cat is asleep.', 'The weather is fine today.'])
  const others = await models.embedMultilingual(['今天天气很好。', 'Die Katze schläft.', 'Hoy hace buen tiempo.'])
  const found = others.map((vector) => nearest(vector, english))
  expect(found.map(({ index }) => index)).toEqual([1, 0, 1])
  expect(Math.min(...found.map(({ similarity }) => similarity))).toBeGreaterThan(0.8)
})

it('names the setting that turned it off', async () => {
  await expect(open({ multilingual: false }).embedMultilingual(['Hola'])).rejects.toThrow('models.multilingual')
})
