import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, afterEach, expect, test, vi } from 'vitest'
import { silentLogger } from '../support/log.ts'
import { packagePath } from '../support/paths.ts'
import { locateEmbeddingModel } from './embedding-model.ts'
import { type LocalModels, modelsSchema, openModels } from './index.ts'
import { RETRY_AFTER_MS } from './lazy-model.ts'
import { ModelUnavailableError } from './types.ts'

const scratch = mkdtempSync(join(tmpdir(), 'spanwatch-models-'))
const opened: LocalModels[] = []

function open(settings: object = {}, logger = silentLogger): LocalModels {
  const models = openModels(modelsSchema.parse(settings), { logger })
  opened.push(models)
  return models
}

function cosine(a?: Float32Array, b?: Float32Array): number {
  return a?.reduce((sum, value, index) => sum + value * (b?.[index] ?? Number.NaN), 0) ?? Number.NaN
}

async function copyDefaultModel(folder: string): Promise<void> {
  const { files } = await locateEmbeddingModel(modelsSchema.parse({}), { env: process.env })
  mkdirSync(folder, { recursive: true })
  copyFileSync(files.onnx, join(folder, 'model.onnx'))
  copyFileSync(files.tokenizer, join(folder, 'tokenizer.json'))
}

function runInNewProcess(code: string): { status: number | null; stdout: string } {
  const script = `
    const { openModels, modelsSchema } = await import('${pathToFileURL(packagePath('dist/models/index.js'))}')
    const models = openModels(modelsSchema.parse({}), { logger: console })
    ${code}`
  return spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8', timeout: 120_000 })
}

const models = open()

afterEach(() => vi.useRealTimers())
afterAll(async () => {
  await Promise.all(opened.map((each) => each.close()))
  rmSync(scratch, { recursive: true })
})

test('texts that mean the same lie close together', async () => {
  const [a, b, c] = await models.embed(['How do I reset my password?', 'I forgot my login password', 'Add two eggs'])
  expect(cosine(a, b)).toBeGreaterThan(0.6)
  expect(cosine(a, c)).toBeLessThan(0.2)
  expect(await models.status()).toEqual({ available: true, model: 'Xenova/all-MiniLM-L6-v2', dimensions: 384 })
})

test("a text's vector does not depend on its batch", async () => {
  const [, together] = await models.embed(['A far longer neighbour. '.repeat(30), 'The train is late.'])
  expect(await open().embed(['The train is late.'])).toEqual([together])
})

test('the end of a long text counts', async () => {
  const start = 'The committee reviewed the annual budget. '.repeat(60)
  const texts = [start, start + 'Penguins dive for fish under the ice. '.repeat(40), 'Penguins hunt fish']
  const [without, withEnd, topic] = await models.embed(texts)
  expect(cosine(withEnd, topic)).toBeGreaterThan(cosine(without, topic) + 0.2)
})

test('awkward texts give unit vectors', async () => {
  for (const vector of await models.embed(['', ' \n', '\ud800', '\0[SEP]', 'x'.repeat(20_000), '東京は晴れです'])) {
    expect(cosine(vector, vector)).toBeCloseTo(1, 5)
  }
})

test('turned off, it says how to turn it on', async () => {
  const off = open({ enabled: false })
  await expect(off.embed(['a'])).rejects.toThrow(ModelUnavailableError)
  expect(await off.status()).toMatchObject({ available: false, reason: expect.stringContaining('models.enabled') })
})

test('a missing model is logged once, fails fast, and is tried again later', async () => {
  vi.useFakeTimers({ toFake: ['Date'] })
  const folder = join(scratch, 'late')
  const logger = { ...silentLogger, warn: vi.fn(), info: vi.fn() }
  const late = open({ embedding_model: folder }, logger)
  await expect(late.embed(['a'])).rejects.toThrow(/are off.*has no tokenizer.json.*models.embedding_model/)
  vi.advanceTimersByTime(RETRY_AFTER_MS)
  await expect(late.embed(['a'])).rejects.toThrow(ModelUnavailableError)
  await copyDefaultModel(folder)
  await expect(late.embed(['a'])).rejects.toThrow(ModelUnavailableError)
  vi.advanceTimersByTime(RETRY_AFTER_MS)
  expect(await late.embed(['a'])).toEqual(await models.embed(['a']))
  expect([logger.warn.mock.calls.length, logger.info.mock.calls.length]).toEqual([1, 1])
})

test('a folder is pooled as it asks, and a broken one is unavailable', async () => {
  const folder = join(scratch, 'cls')
  await copyDefaultModel(folder)
  mkdirSync(join(folder, '1_Pooling'))
  writeFileSync(join(folder, '1_Pooling/config.json'), '{"pooling_mode_cls_token":true}')
  const vectors = await open({ embedding_model: folder }).embed(['a cat'])
  const bySetting = open({ pooling: 'cls' })
  expect(vectors).toEqual(await bySetting.embed(['a cat']))
  expect(vectors).not.toEqual(await models.embed(['a cat']))
  expect(bySetting.embeddingModel).not.toBe(models.embeddingModel)
  writeFileSync(join(folder, 'model.onnx'), 'not a model')
  await expect(open({ embedding_model: folder }).embed(['a cat'])).rejects.toThrow(ModelUnavailableError)
})

test('an idle worker does not keep the process alive', () => {
  expect(runInNewProcess(`console.log((await models.embed(['a'])).length)`)).toMatchObject({ status: 0, stdout: '1\n' })
})

test('a process that exits while a model runs keeps its exit code', () => {
  const code = `
    await models.status()
    models.embed(['a long text '.repeat(50000)])
    setTimeout(() => process.exit(3), 1000)`
  expect(runInNewProcess(code).status).toBe(3)
})

test("the lock file does not ask for the runtime's CUDA download", () => {
  // npm 10 does not know allowScripts. If npm has put `hasInstallScript` back in this entry, take it out again.
  const { packages } = JSON.parse(readFileSync(packagePath('package-lock.json'), 'utf8'))
  expect(Object.keys(packages['node_modules/onnxruntime-node'])).not.toContain('hasInstallScript')
})
