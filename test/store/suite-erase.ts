import { randomBytes } from 'node:crypto'
import { type Dirent, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import type { Store } from '../../src/store/index.ts'
import { TABLES } from '../../src/store/schema/migrations.ts'
import { codeOf } from '../../src/support/errors.ts'
import { digest } from '../../src/support/hash.ts'
import { plainLog, plainSpan } from '../support/otlp-arbitraries.ts'
import { sampleCall, sampleFinding, sampleMark, sampleSummary, traceIdOf } from './samples.ts'

function filesHolding(bytes: Buffer, folders: readonly string[]): string[] {
  const unlessRemoved = (look: () => string[]) => {
    try {
      return look()
    } catch (error) {
      // Merges remove parts while we look.
      if (codeOf(error) === 'ENOENT') return []
      throw error
    }
  }
  const search = (entry: Dirent, path: string) => {
    if (entry.isDirectory()) return filesHolding(bytes, [path])
    return entry.isFile() ? unlessRemoved(() => (readFileSync(path).includes(bytes) ? [path] : [])) : []
  }
  return folders.flatMap((folder) =>
    unlessRemoved(() =>
      readdirSync(folder, { withFileTypes: true }).flatMap((entry) => search(entry, join(folder, entry.name))),
    ),
  )
}

/** What every kind of store must do to erase. */
export function eraseTests(store: () => Store, directories: () => readonly string[]): void {
  it('erases a conversation with all that came of it, from the disk, and nothing else', async () => {
    const [first, second, kept] = [traceIdOf('erased 1'), traceIdOf('erased 2'), traceIdOf('kept')]
    const secret = `secret ${randomBytes(16).toString('hex')}`
    // Vectors are stored uncompressed, so these bytes can be looked for in the files.
    const vector = Float32Array.from({ length: 8 }, (_, n) => Math.cos(n + 0.5))
    const use = (traceId: string, text: string) => ({ traceId, spanId: 'ab', digest: digest(text) })
    const { records, findings, traces, embeddings, marks, outbox, eraser, calls } = store()
    for (const traceId of [first, second, kept]) {
      const text = traceId === kept ? 'harmless' : secret
      await Promise.all([
        records.write({ spans: [plainSpan(1, { traceId, name: text })], logs: [{ ...plainLog(text), traceId }] }),
        traces.write([
          sampleSummary(traceId, { first_message: text, conversation_id: traceId === kept ? null : 'forget me' }),
        ]),
        calls.write([sampleCall(traceId, { agent: text })]),
        findings.write([sampleFinding(`of ${traceId}`, traceId, { message: text })]),
        marks.write(sampleMark(`of ${traceId}`, traceId, { note: text })),
        outbox.append([{ queue: 'erasing', sequence: 1, traceId, itemId: '', payload: text }]),
        embeddings.write('m', [{ text: 'shared', vector: new Float32Array(2) }], [use(traceId, 'shared')]),
      ])
    }
    await embeddings.write('m', [{ text: secret, vector }], [use(first, secret), use(second, secret)])
    // It began in the trace that is kept, and only its last revision quotes an erased one.
    await findings.write([sampleFinding('across', kept)])
    await findings.write([sampleFinding('across', kept, { revision: 2, last_trace_id: second, message: secret })])
    const onDisk = () => filesHolding(Buffer.from(vector.buffer), directories())
    expect(onDisk().length > 0).toBe(directories().length > 0)

    const plan = await eraser.plan({ conversationIds: ['forget me'] })
    expect(plan.rows.get('sw_spans')).toBe(2)
    expect((await records.idsOf([first])).size).toBe(1)
    await plan.run()

    expect(onDisk()).toEqual([])
    for (const { name } of TABLES) {
      const mentions = `multiSearchAny(formatRow('TSV', *), ['${secret}', '${first}', '${second}'])`
      expect(await store().select(`SELECT * FROM ${name} WHERE ${mentions}`), name).toEqual([])
    }
    expect((await findings.ofTraces([kept])).map(({ id }) => id)).toEqual([`of ${kept}`])
    expect((await records.readTraces([kept])).spans).toHaveLength(1)
    expect((await embeddings.vectors('m', [digest('shared')])).size).toBe(1)
    expect((await eraser.plan({ traceIds: [first, ''] })).rows.size).toBe(0)
  })
}
