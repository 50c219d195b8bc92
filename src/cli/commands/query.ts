import { type CommonOptions, contextOf } from '../context.ts'
import { TABLE_RENDERERS } from '../render/table.ts'
import { withStore } from '../store.ts'
import { note, print } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly format: keyof typeof TABLE_RENDERERS
}

export async function run(sql: string, options: Options): Promise<void> {
  const render = TABLE_RENDERERS[options.format]()
  let rowCount = 0
  await withStore(await contextOf(options), async (store) => {
    for await (const slice of store.query(sql)) {
      rowCount += slice.rows.length
      const lines = render(slice)
      if (lines.length > 0) await print(lines.join('\n'))
    }
  })
  if (rowCount === 0 && options.format === 'pretty') note('No rows.')
}
