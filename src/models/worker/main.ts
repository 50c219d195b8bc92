import { constants, getPriority, setPriority } from 'node:os'
import { parentPort } from 'node:worker_threads'
import { messageOf } from '../../support/errors.ts'
import { type Reply, type Request, tasks } from './tasks.ts'

// Only Linux gives each thread a priority of its own. Elsewhere this would slow the whole process.
if (process.argv.includes('--give-way') && process.platform === 'linux') {
  try {
    setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL))
  } catch {
    // A sandbox may forbid it, and the models work all the same.
  }
}

async function answer({ task, spec, inputs }: Request): Promise<Reply> {
  try {
    const run = tasks[task] as (spec: Request['spec'], inputs: Request['inputs']) => Promise<unknown[]>
    return { outputs: await run(spec, inputs) }
  } catch (error) {
    return { error: messageOf(error) }
  }
}

parentPort?.on('message', async (request: Request) => parentPort?.postMessage(await answer(request)))
