import { expect, test } from 'vitest'
import { healthyRun } from '../support/runs.ts'
import { eventually, startServe, temporaryFolder } from '../support/serve.ts'

test('a trace that met a missing model is checked when the model is there', async () => {
  const without = await startServe({ config: { models: { embedding_model: temporaryFolder() } } })
  const lacking =
    "SELECT arrayExists(note -> note LIKE '%could not be loaded%', mapValues(check_notes)) AS lacks FROM traces"
  const settled = `${lacking} WHERE NOT has(mapValues(checks), 'pending')`
  await without.send(healthyRun({ system: 'You help the customers of a kitchen shop.' }).end())
  await eventually(async () => expect(await without.query(settled)).toEqual([{ lacks: 1 }]))
  await without.stop()

  const serve = await startServe({ storage: without.storage })
  await eventually(async () => expect(await serve.query(settled)).toEqual([{ lacks: 0 }]))
})
