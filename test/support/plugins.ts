import { readFileSync } from 'node:fs'
import { packagePath } from '../../src/support/paths.ts'
import { temporaryFile } from './serve.ts'

/** A plugin with these checks, given as source. They may use `threadId`, `appendFileSync` and `readFileSync`. */
export function plugin(name, checks) {
  return temporaryFile(
    `${name}.mjs`,
    `import { appendFileSync, readFileSync } from 'node:fs'
     import { threadId } from 'node:worker_threads'
     import { defineDetector, z } from ${JSON.stringify(packagePath('dist/index.js'))}
     export default defineDetector({
       name: '${name}', description: 'Odd.', needs: 'spans', options: z.strictObject({}),
       kinds: { odd: { description: 'Odd.', advice: 'None.' } }, checks: [${checks}] })`,
  )
}

/** A plugin, and a way to see which spans its checks have met. */
export function witness() {
  const log = temporaryFile('met', '')
  const onOperation = `onOperation: (at) => appendFileSync(${JSON.stringify(log)}, at.spanId)`
  return {
    path: plugin('witness', `{ scope: 'run', tier: 'text', start: () => ({ ${onOperation} }) }`),
    hasMet: ({ spanId }) => readFileSync(log, 'utf8').includes(spanId),
  }
}
