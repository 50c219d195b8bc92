import type { Dialect } from '../dialect.ts'
import { readCounts } from '../gen-ai.ts'
import { withCacheAdded } from '../usage.ts'

export const openLit: Dialect = {
  name: 'openlit',
  matches: (span) => span.isFrom('openlit') || span.attributes.get('telemetry.sdk.name') === 'openlit',
  read(span, soFar) {
    if (soFar.kind === 'tool') {
      return {
        arguments: soFar.arguments ?? span.content('gen_ai.tool.args', 'gen_ai.tool.input'),
        result: soFar.result ?? span.content('gen_ai.tool.output'),
      }
    }
    // It passes Anthropic's input count on as it is, without the cache.
    return {
      usage: soFar.provider === 'anthropic' ? withCacheAdded(soFar.usage ? readCounts(span) : undefined) : undefined,
    }
  },
}
