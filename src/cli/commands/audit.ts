import { type AuditSummary, audit, type Gap, type Miss } from '../../offline/audit/index.ts'
import { formatCount, plural } from '../../support/text.ts'
import { type CommonOptions, contextOf, modelsOf } from '../context.ts'
import { withStore } from '../store.ts'
import { colors, jsonLine, print, safe } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly format: 'pretty' | 'jsonl'
  readonly service?: string
  readonly since?: Date
  readonly until?: Date
}

export async function run(trace: string | undefined, options: Options): Promise<number> {
  const { service, since, until } = options
  const filter = { service, since, until, traceIdPrefix: trace?.toLowerCase() }
  const context = await contextOf(options)
  const models = modelsOf(context)
  let faults = 0
  try {
    await withStore(context, async (store) => {
      for await (const line of audit(store, models, filter)) {
        if (line.type !== 'summary') faults++
        await print(...(options.format === 'jsonl' ? [jsonLine(line)] : render(line)))
      }
    })
  } finally {
    await models.close()
  }
  return faults > 0 ? 1 : 0
}

function render(line: Miss | Gap | AuditSummary): string[] {
  if (line.type === 'gap') return [`${colors.yellow('gap ')}  ${line.trace_id}  ${safe(line.reason)}`]
  if (line.type === 'miss')
    return [
      `${colors.red('miss')}  ${line.trace_id}  Step ${line.step} is ${line.distance.toFixed(3)} from step ` +
        `${line.earlier_step}, within ε = ${line.epsilon}, and no match is on record.`,
      ...[line.earlier_text, line.text].map((text) => `      "${safe(text)}"`),
    ]
  const { traces, steps, revisits, misses, gaps } = line
  const searched =
    steps === 0
      ? 'No step has been searched.'
      : `Compared ${plural(steps, 'step')} of ${plural(traces, 'trace')} by brute force: ` +
        `${plural(revisits, 'revisit')} on record, ${formatCount(misses)} missed.`
  return [`${searched} ${plural(gaps, 'gap')}.`]
}
