import { z } from 'zod'
import { clientTlsSchema } from '../support/net/tls.ts'

const name = z.string().regex(/^[A-Za-z_][\w-]*$/, 'use letters, digits, "_" and "-" only')

export const storageSettings = z.strictObject({
  database: name
    .optional()
    .describe('The database that holds the tables and views. By default the path of the URL, or else `spanwatch`.'),
  user: z.string().optional().describe('The ClickHouse user. By default the one in the URL, or else `default`.'),
  password: z.string().optional().describe("That user's password. By default the one in the URL."),
  tls: clientTlsSchema.prefault({}).describe('For an `https` URL.'),
  cluster: name
    .optional()
    .describe('A cluster in `system.clusters`. Rows are sharded by trace id, and replicated if it has replicas.'),
  cluster_urls: z
    .array(z.string())
    .default([])
    .describe('For a cluster without Keeper, where `ON CLUSTER` cannot run: the HTTP URL of each of its servers.'),
  timeout_seconds: z.number().positive().default(30).describe('How long a server may stay silent during a request.'),
  fsync: z.boolean().default(true).describe('Flush rows to the disk before acknowledging, to survive a power cut.'),
  retention_days: z
    .int()
    .min(0)
    .max(10_000)
    .optional()
    .describe(
      'Delete rows this many days after they were written. 0 keeps them for ever. Unset, it stays as last set.',
    ),
})

export type StorageSettings = z.infer<typeof storageSettings>

export const DEFAULT_DATA_DIRECTORY = '.spanwatch'
export const DEFAULT_DATABASE = 'spanwatch'
