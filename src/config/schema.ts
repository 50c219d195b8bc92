import { z } from 'zod'
import { annotationsSchema } from '../annotations/settings.ts'
import { mappingSchema } from '../dialects/index.ts'
import { catalogSchema } from '../models/catalog.ts'
import { modelsSchema } from '../models/settings.ts'
import { trajectoriesSchema } from '../models/trajectory/settings.ts'
import { receiverSchema } from '../otlp/receive/settings.ts'
import { redactSchema } from '../otlp/redact/settings.ts'
import { forwardSchema } from '../outputs/forward/settings.ts'
import { webhookSecretSchema, webhooksSchema } from '../outputs/webhook/settings.ts'
import { DEFAULT_DATA_DIRECTORY, storageSettings } from '../store/settings.ts'
import { overridesSchema } from './detector-settings.ts'
import { guardrailSchema } from './guardrail-settings.ts'
import { importSchema } from './import-settings.ts'
import { pageSchema } from './page-settings.ts'
import { pipelineSchema } from './pipeline-settings.ts'
export const pluginsSchema = z
  .array(z.string().min(1))
  .default([])
  .describe('Modules with detectors of your own, relative to the config file.')

/** Every section but `detectors`, whose keys depend on which detectors there are. */
export const sectionsSchema = z.strictObject({
  data: z.string().min(1).default(DEFAULT_DATA_DIRECTORY).describe('The directory of the embedded ClickHouse.'),
  clickhouse: z.string().min(1).optional().describe('The URL of a ClickHouse server, in place of the embedded one.'),
  grpc: z.string().default('127.0.0.1:4317').describe('Where to receive OTLP over gRPC.'),
  http: z.string().default('127.0.0.1:4318').describe('Where to receive OTLP over HTTP.'),
  ui: z.string().default('127.0.0.1:4319').describe('Where to serve the page, the API and `/metrics`.'),
  log_format: z.enum(['pretty', 'json']).default('pretty').describe('How `serve` writes its log and its findings.'),
  storage: storageSettings.prefault({}),
  receiver: receiverSchema.prefault({}),
  page: pageSchema.prefault({}),
  pipeline: pipelineSchema.prefault({}),
  redact: redactSchema.prefault({}),
  forward: forwardSchema.prefault({}),
  guardrail: guardrailSchema.prefault({}),
  webhooks: webhooksSchema,
  webhook_secret: webhookSecretSchema,
  models: modelsSchema.prefault({}),
  trajectories: trajectoriesSchema.prefault({}),
  catalog: catalogSchema.prefault({}),
  mapping: mappingSchema.prefault({}),
  annotations: annotationsSchema.prefault({}),
  import: importSchema.prefault({}),
  plugins: pluginsSchema,
  overrides: overridesSchema,
})

export type Sections = z.output<typeof sectionsSchema>
