import { UserError } from '../../support/errors.ts'
import { digest } from '../../support/hash.ts'
import { suggestion } from '../../support/suggest.ts'
import type { Output } from '../output.ts'
import { SIGNAL, type WebhookParts } from './courier.ts'
import { WebhookSender } from './sender.ts'
import type { WebhookSettings } from './settings.ts'
import { Webhook, type WebhookTarget } from './webhook.ts'

/** What a webhook can be narrowed to. */
interface Known {
  readonly detectors: readonly string[]
  readonly dimensions: readonly string[]
}

/** A slip here would silence the webhook. */
function assertCanMatch({ only }: WebhookSettings, index: number, { detectors, dimensions }: Known): void {
  const refuse = (given: readonly string[], what: string, known: readonly string[]): void => {
    const unknown = given.find((name) => !known.includes(name))
    if (unknown !== undefined)
      throw new UserError(`webhooks.${index}.only: unknown ${what} "${unknown}". ${suggestion(unknown, known)}`)
  }
  refuse(Object.keys(only), 'key', ['service', 'agent', 'detector', ...dimensions])
  refuse(only.detector ?? [], 'detector', detectors)
}

/** Throws `UserError` for a webhook that is wrongly written. `secret` is for those that have none of their own. */
export function createWebhookTargets(
  list: readonly WebhookSettings[],
  secret: string | undefined,
  known: Known,
): WebhookTarget[] {
  for (const [index, settings] of list.entries()) assertCanMatch(settings, index, known)
  const targets = list.map((settings, index) => ({
    key: digest(settings.name ?? settings.url),
    settings,
    sender: new WebhookSender(
      { ...settings, secret: settings.secret ?? secret },
      `webhook ${settings.name ?? index + 1}`,
    ),
  }))
  if (new Set(targets.map(({ key }) => key)).size < targets.length)
    throw new UserError('Two webhooks have the same URL or the same name. Give each a name of its own.')
  return targets
}

/** Each webhook has its own queue, so that one that is down holds up no other. */
export function createWebhookOutput(targets: readonly WebhookTarget[], parts: WebhookParts): Output {
  const webhooks = targets.map((target) => new Webhook(target, parts))
  const queues = webhooks.map(({ queue }) => queue)
  return {
    async open() {
      for (const webhook of webhooks) await webhook.open()
      const backlog = () => queues.reduce((sum, queue) => sum + queue.backlog, 0)
      if (queues.length > 0) parts.metrics.observe('forwardBacklog', backlog, SIGNAL)
    },
    mayAlert: (change) => webhooks.some((webhook) => webhook.mayConcern(change)),
    async queueAlerts(changes) {
      await Promise.all(webhooks.map((webhook) => webhook.announce(changes)))
    },
    onPublished(_publication, queuedUntil) {
      for (const webhook of webhooks) webhook.notePublished(queuedUntil)
    },
    async adopt(node) {
      for (const webhook of webhooks) await webhook.adopt(node)
    },
    async drain() {
      await Promise.all(queues.map((queue) => queue.drain()))
    },
    async close() {
      for (const { sender } of targets) sender.close()
    },
  }
}
