// npm run faults -- [--faults N] [--seed S] [--storage server|embedded] [--models] [--small-disk FOLDER]
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { runFaults } from './harness.ts'

const text = { type: 'string' } as const
const { values } = parseArgs({
  options: { faults: text, seed: text, storage: text, 'small-disk': text, models: { type: 'boolean' } },
})
const options = z
  .object({
    faults: z.coerce.number().int().min(1).default(200),
    seed: z.coerce.number().int().default(1),
    storage: z.enum(['server', 'embedded']).default('server'),
    models: z.boolean().default(false),
  })
  .parse(values)

const report = await runFaults({
  ...options,
  smallDisk: values['small-disk'],
  onFault: (name, count) => console.error(`${count}/${options.faults} ${name}`),
})
console.log(JSON.stringify(report, undefined, 2))
process.exit(report.problems.length > 0 ? 1 : 0)
