import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Models } from '../../src/models/types.ts'
import { digest } from '../../src/support/hash.ts'

type Embed = Models['embed']

const BATCH = 200

/** The models, with every embedding kept in a folder, since making them is most of a training's time. */
export function withStoredEmbeddings(models: Models, folder: string): Models {
  mkdirSync(folder, { recursive: true })
  return {
    ...models,
    embed: stored(models.embed, join(folder, 'english.tsv')),
    embedMultilingual: stored(models.embedMultilingual, join(folder, 'multilingual.tsv')),
  }
}

function stored(embed: Embed, file: string): Embed {
  const vectors = new Map<string, Float32Array>()
  for (const line of existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []) {
    const [key = '', base64 = ''] = line.split('\t')
    vectors.set(key, new Float32Array(Uint8Array.from(Buffer.from(base64, 'base64')).buffer))
  }
  return async (texts) => {
    const missing = [...new Set(texts)].filter((text) => !vectors.has(digest(text)))
    for (let from = 0; from < missing.length; from += BATCH) {
      const batch = missing.slice(from, from + BATCH)
      const lines = (await embed(batch)).map((vector, index) => {
        const key = digest(batch[index] as string)
        vectors.set(key, vector)
        return `${key}\t${Buffer.from(Float32Array.from(vector).buffer).toString('base64')}\n`
      })
      appendFileSync(file, lines.join(''))
    }
    return texts.map((text) => vectors.get(digest(text)) as Float32Array)
  }
}
