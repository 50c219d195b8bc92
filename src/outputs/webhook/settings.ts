import { z } from 'zod'
import { SEVERITIES } from '../../detectors/incident.ts'
import { destinationSchema } from '../../otlp/send/destination.ts'

export const SECRET_PREFIX = 'whsec_'

const secretSchema = z
  .string()
  .min(1)
  .refine(
    (secret) =>
      !secret.startsWith(SECRET_PREFIX) || /^[A-Za-z0-9+/]{2,}={0,2}$/.test(secret.slice(SECRET_PREFIX.length)),
    `what follows "${SECRET_PREFIX}" must be base64`,
  )

const SLACK_HOSTS = ['hooks.slack.com', 'hooks.slack-gov.com']
const SLACK_GROUP_SECONDS = 300

/** One value, or several. YAML reads `version: 2` as a number. */
const anyOf = z.preprocess(
  (value) => [value].flat().map((each) => (Number.isInteger(each) ? String(each) : each)),
  z.array(z.string({ error: 'give a text, in quotes if it looks like a number' })).min(1),
)

const { headers, tls, timeout_seconds } = destinationSchema.shape

const webhookSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'it needs http:// or https:// and a host' })
    .describe('Where each incident is posted. It is never logged.'),
  name: z
    .string()
    .regex(/^[\w.-]{1,64}$/, 'use up to 64 letters, digits, "_", "." and "-"')
    .optional()
    .describe('Names it in the log. With a name, what waits to be sent survives a change of `url`.'),
  format: z
    .enum(['auto', 'json', 'slack'])
    .default('auto')
    .describe('With `auto`, `slack` for a URL at hooks.slack.com, and otherwise `json`.'),
  min_severity: z.enum(SEVERITIES).default('warning').describe('An incident is sent when it gets this bad.'),
  triggers: z
    .preprocess((value) => [value].flat(), z.array(z.enum(['incident', 'new', 'rising'])).min(1))
    .default(['incident'])
    .describe('What it hears of: each `incident`, or a pattern that is `new` or `rising`.'),
  group_seconds: z
    .number()
    .min(0)
    .max(86_400)
    .optional()
    .describe(
      `A pattern's further incidents in this time are sent as one summary. By default ${SLACK_GROUP_SECONDS} for Slack, and otherwise 0: none.`,
    ),
  only: z
    .record(z.string(), anyOf)
    .default({})
    .describe('Narrows it by `service`, `agent`, `detector` or a dimension, each to a value or a list of them.'),
  secret: secretSchema.optional().describe('Signs each request. By default `webhook_secret`.'),
  headers,
  tls: tls.describe('For `https://`.'),
  timeout_seconds: timeout_seconds.unwrap().default(20).describe('How long one request may take.'),
})

export const webhooksSchema = z
  .array(webhookSchema)
  .default([])
  .describe('Webhooks that hear of each incident. One may be written as its URL alone.')

export const webhookSecretSchema = secretSchema
  .optional()
  .describe('Signs the requests of webhooks that have no `secret`: `whsec_` and base64, or any text.')

export type WebhookSettings = z.output<typeof webhookSchema>

export function isSlack({ format, url }: WebhookSettings): boolean {
  return format === 'auto' ? SLACK_HOSTS.includes(new URL(url).hostname) : format === 'slack'
}

export function groupSecondsOf(settings: WebhookSettings): number {
  return settings.group_seconds ?? (isSlack(settings) ? SLACK_GROUP_SECONDS : 0)
}
