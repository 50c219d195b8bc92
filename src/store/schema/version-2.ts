import { setAside } from './bookkeeping.ts'
import type { SchemaEditor } from './editor.ts'

export async function toVersion2(schema: SchemaEditor): Promise<void> {
  await schema.createTable(setAside)
}
