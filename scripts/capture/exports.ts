// Makes the fixtures of other programs' exports, from the captured frameworks. Usage: npm run capture:exports
// Phoenix's are what the real program gives back. Langfuse's are written through the types of its API's schema.
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { startPhoenix } from '../../bench/suite/sides/phoenix.ts'
import { readBatches } from '../../src/otlp/files/read.ts'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import type { Span } from '../../src/otlp/types.ts'
import { packagePath } from '../../src/support/paths.ts'
import { pythonWith } from '../../test/support/tools.ts'
import { SENT_TO_PHOENIX } from './programs.ts'

const FOLDER = packagePath('test/fixtures/exports')
const fixture = (name: string): string => packagePath(`test/fixtures/frameworks/${name}.jsonl.gz`)
const save = (name: string, content: string | Buffer): void => writeFileSync(`${FOLDER}/${name}.gz`, gzipSync(content))
const run = (python: string, script: string, ...args: string[]): Buffer =>
  execFileSync(python, [packagePath(`scripts/capture/${script}`), ...args], { maxBuffer: 2 ** 30 })

async function capturePhoenix(): Promise<void> {
  const spans: Span[] = []
  for (const name of SENT_TO_PHOENIX)
    for await (const batch of readBatches(fixture(name), { onProblem: console.warn })) spans.push(...batch.spans)
  const phoenix = await startPhoenix()
  try {
    const headers = { 'content-type': 'application/x-protobuf' }
    await fetch(`${phoenix.url}/v1/traces`, { method: 'POST', headers, body: encodeTraces(spans) })
    await phoenix.finished(spans.length)
    const get = async (path: string) => (await fetch(`${phoenix.url}/v1/projects/default/${path}?limit=1000`)).text()
    save('phoenix-spans.json', await get('spans'))
    save('phoenix-otlp.json', await get('spans/otlpv1'))
    save('phoenix-frame.jsonl', run(phoenix.python, 'phoenix_frame.py', phoenix.url))
  } finally {
    await phoenix.stop()
  }
}

mkdirSync(FOLDER, { recursive: true })
save('langfuse-observations.json', run(await pythonWith('langfuse==5.4.0'), 'langfuse_export.py', fixture('langfuse')))
save('langfuse-traces.jsonl', run(await pythonWith('langfuse==3.15.0'), 'langfuse_export.py', fixture('langfuse')))
await capturePhoenix()
