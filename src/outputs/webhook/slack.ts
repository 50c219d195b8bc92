import { describeRate, describeTrend, describeWaste } from '../../findings/describe.ts'
import { excerpt, plural } from '../../support/text.ts'
import type { FindingEvent, SummaryEvent, TrendEvent, WebhookEvent } from './event.ts'

interface Message {
  /** These two hold no words from spans. */
  readonly title: string
  readonly notification: string
  readonly place: readonly (string | null)[]
  readonly lines: readonly (string | undefined)[]
  readonly links: readonly { readonly text: string; readonly url: string | undefined }[]
  readonly footnote?: string
}

/** Slack refuses a block of over 3,000 characters, and escaping can turn one into five. */
const MAX_LENGTH = 590
const ZERO_WIDTH_SPACE = '\u200b'
const RUNS_LINKED = 5
const SHORT_ID_LENGTH = 8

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

function ofFinding({ type, url, data: finding }: FindingEvent): Message {
  const isRetracted = type === 'finding.retracted'
  const title = `${isRetracted ? 'retracted' : finding.severity}: ${finding.detector}/${finding.kind}`
  return {
    title,
    notification: `${title} in trace ${finding.trace_id}`,
    place: [finding.service, finding.agent, finding.subject],
    lines: isRetracted
      ? [`Later spans disproved this: ${finding.message}`]
      : [finding.message, describeWaste(finding), finding.advice && `Try: ${finding.advice}`],
    links: [{ text: 'Open the run', url }],
    footnote: `spanwatch show ${finding.trace_id}`,
  }
}

function ofSummary({ url, data: summary }: SummaryEvent): Message {
  const { count, retracted, severity, detector, kind } = summary
  const title = `${count > 0 ? `${severity}: ${plural(count, 'more incident')} of` : 'retracted:'} ${detector}/${kind}`
  const runs = new Map(summary.findings.toReversed().map(({ trace_id, url }) => [trace_id, url]))
  const worst = [...new Set(summary.findings.map(({ trace_id }) => trace_id))].slice(0, RUNS_LINKED)
  return {
    title,
    notification: title,
    place: [summary.service, summary.subject],
    lines: [
      describeWaste(summary),
      retracted.length > 0
        ? `Later spans disproved ${plural(retracted.length, 'incident')} of an earlier summary.`
        : undefined,
    ],
    links: [
      ...worst.map((traceId) => ({ text: `Run ${traceId.slice(0, SHORT_ID_LENGTH)}`, url: runs.get(traceId) })),
      { text: 'All its runs', url },
    ],
  }
}

function ofTrend({ type, url, data }: TrendEvent): Message {
  const title = `${type === 'pattern.new' ? 'new' : 'rising'}: ${data.detector}/${data.kind}`
  const versions = data.versions.map(({ version, ...count }) => `${version}: ${describeRate(count)}`)
  return {
    title,
    notification: title,
    place: [data.service, data.subject],
    lines: [describeTrend(data), versions.length > 1 ? `By version: ${versions.join(', ')}.` : undefined],
    links: [
      { text: 'Open a run', url: data.example.url },
      { text: 'All its runs', url },
    ],
  }
}

function messageFor(event: WebhookEvent): Message {
  switch (event.type) {
    case 'pattern.summary':
      return ofSummary(event)
    case 'pattern.new':
    case 'pattern.rising':
      return ofTrend(event)
    default:
      return ofFinding(event)
  }
}

/** Words from spans stand only in `plain_text` blocks, which have no markup, and never in the notification's text. */
export function toSlackMessage(event: WebhookEvent): object {
  const { title, notification, place, lines, links, footnote } = messageFor(event)
  const elements = links
    .flatMap(({ text, url }) =>
      url
        ? [
            { type: 'text', text: '  ·  ' },
            { type: 'link', text, url },
          ]
        : [],
    )
    .slice(1)
  return {
    text: `spanwatch ${inert(notification)}`,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      section(`${title} in ${place.filter(Boolean).join(' › ')}`),
      ...lines.flatMap((line) => (line?.trim() ? [section(line)] : [])),
      ...(elements.length > 0 ? [{ type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] }] : []),
      ...(footnote ? [{ type: 'context', elements: [plain(footnote)] }] : []),
    ],
  }
}
