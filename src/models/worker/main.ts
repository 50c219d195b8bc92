import { parentPort } from 'node:worker_threads'
import { messageOf } from '../../support/errors.ts'
import { type Reply, type Request, tasks } from './tasks.ts'

async function answer({ task, spec, inputs }: Request): Promise<Reply> {
  try {
    const run = tasks[task] as (spec: Request['spec'], inputs: Request['inputs']) => Promise<unknown[]>
    return { outputs: await run(spec, inputs) }
  } catch (error) {
    return { error: messageOf(error) }
  }
}

parentPort?.on('message', async (request: Request) => parentPort?.postMessage(await answer(request)))
