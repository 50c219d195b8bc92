import { describeWaste } from '../../findings/describe.ts'
import { excerpt } from '../../support/text.ts'
import type { WebhookEvent } from './event.ts'

/** Slack refuses a block of over 3,000 characters, and escaping can turn one into five. */
const MAX_LENGTH = 590
const ZERO_WIDTH_SPACE = '\u200b'

/** Escapes &, < and >, and breaks up text that Slack or a compatible service would turn into a link. */
function inert(text: string): string {
  return excerpt(text, MAX_LENGTH)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@|:(?=\/\/)/g, `$&${ZERO_WIDTH_SPACE}`)
}

const plain = (text: string) => ({ type: 'plain_text', text: inert(text), emoji: false })
const section = (text: string) => ({ type: 'section', text: plain(text) })

/** Words from spans stand only in `plain_text` blocks, which have no markup, and never in the notification's text. */
export function toSlackMessage({ type, data: finding }: WebhookEvent): object {
  const isRetracted = type === 'finding.retracted'
  const title = `${isRetracted ? 'retracted' : finding.severity}: ${finding.detector}/${finding.kind}`
  const place = [finding.service, finding.agent, finding.subject].filter(Boolean).join(' › ')
  const lines = isRetracted
    ? [`Later spans disproved this: ${finding.message}`]
    : [finding.message, describeWaste(finding), finding.advice && `Try: ${finding.advice}`]
  return {
    text: `spanwatch ${inert(title)} in trace ${finding.trace_id}`,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      section(`${title} in ${place}`),
      ...lines.flatMap((line) => (line?.trim() ? [section(line)] : [])),
      { type: 'context', elements: [plain(`spanwatch show ${finding.trace_id}`)] },
    ],
  }
}
