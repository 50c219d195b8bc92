import { assertKnownDimensions } from '../../config/dimension-names.ts'
import type { Severity } from '../../detectors/incident.ts'
import type { Dimensions } from '../../findings/dimensions.ts'
import { UserError } from '../../support/errors.ts'
import { suggestion } from '../../support/suggest.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { renderFinding } from '../render/finding.ts'
import { withStore } from '../store.ts'
import { jsonLine, note, print } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly format: 'pretty' | 'jsonl'
  readonly since?: Date
  readonly severity?: Severity
  readonly detector?: string
  readonly service?: string
  readonly agent?: string
  readonly where?: Dimensions
  readonly trace?: string
  readonly all?: boolean
  readonly limit?: number
}

/** A person reads the newest few; a program is given them all. */
const DEFAULT_LIMITS = { pretty: 50, jsonl: 2 ** 31 }

export async function run(options: Options): Promise<void> {
  const context = await contextOf(options)
  const { format, since, detector, service, agent, limit = DEFAULT_LIMITS[format] } = options
  const found = await withStore(context, (store) =>
    store.findings.list({
      since,
      detector,
      service,
      agent,
      dimensions: options.where,
      minSeverity: options.severity,
      traceIdPrefix: options.trace?.toLowerCase(),
      status: options.all ? 'any' : 'active',
      limit: limit + 1,
    }),
  )
  const names = context.config.plan.detectors.map(({ name }) => name)
  if (found.length === 0 && detector !== undefined && !names.includes(detector))
    throw new UserError(`Unknown detector "${detector}". ${suggestion(detector, names)}`)
  if (found.length === 0) assertKnownDimensions(context.config, options.where)
  for (const finding of found.slice(0, limit))
    if (format === 'jsonl') await print(jsonLine({ type: 'finding', ...finding }))
    else await print(...renderFinding(finding, { withTime: true }), '')
  if (found.length > limit) note(`These are the newest ${limit}. For more, raise --limit.`)
  if (found.length === 0 && format === 'pretty') await print('No findings.')
}
