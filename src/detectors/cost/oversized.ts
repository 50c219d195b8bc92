import type { ModelOperation, Usage } from '../../dialects/operation.ts'
import type { Catalog } from '../../models/types.ts'
import { getOrCreate } from '../../support/maps.ts'
import { formatCount, formatUsd, plural } from '../../support/text.ts'
import type { Context, Processor } from '../detector.ts'
import { named } from '../shared/naming.ts'
import type { Options } from './options.ts'
import { roundUsd } from './prices.ts'

const CONFIDENCE = 0.5
const MILLION = 1_000_000
const TOOL_FINISH = /tool|function/i

/** One trace's simple calls to one model. */
interface Tally {
  readonly first: ModelOperation
  last: ModelOperation
  calls: number
  tokens: number
  usd: number
  alternative?: { readonly model: string; usd: number }
}

interface TraceTallies {
  readonly trivial: Map<string, Tally>
  readonly heavy: Map<string, Tally>
  /** Whether it has used tools or written a long answer. */
  didRealWork: boolean
}

/** Goes by reported usage alone: a hint is not worth counting tokens for. */
export function watchOversizedModels(context: Context<Options>): Processor<void> {
  const { options, catalog } = context
  const traces = new Map<string, TraceTallies>()

  function onCall(call: ModelOperation, trace: TraceTallies): void {
    const { usage, model, costUsd } = call
    if (usage?.inputTokens === undefined || usage.outputTokens === undefined) return
    if (model === undefined || costUsd === undefined || call.error !== undefined) return
    if (usage.outputTokens > options.short_answer_tokens || involvesTools(call)) {
      trace.didRealWork = true
    } else if (usage.inputTokens > options.trivial_input_tokens) {
      const tally = add(trace.heavy, call, usage)
      if (!trace.didRealWork && tally.tokens > options.simple_task_tokens) report(tally, 'heavy')
    } else if (isDear(call) && !call.input?.some((message) => message.role === 'assistant')) {
      const tally = add(trace.trivial, call, usage)
      if (tally.calls >= options.trivial_calls) report(tally, 'trivial')
    }
  }

  function isDear(call: ModelOperation): boolean {
    return (catalog.costOf(call, { outputTokens: MILLION }, call.endNs) ?? 0) >= options.dear_usd_per_million
  }

  function add(tallies: Map<string, Tally>, call: ModelOperation, usage: Usage): Tally {
    const tally = getOrCreate(tallies, call.model ?? '', (): Tally => {
      const model = cheaperModel(call, usage, options.cheaper_models, catalog)
      const alternative = model === undefined ? undefined : { model, usd: 0 }
      return { first: call, last: call, calls: 0, tokens: 0, usd: 0, alternative }
    })
    tally.last = call
    tally.calls += 1
    tally.tokens += (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0)
    tally.usd += call.costUsd ?? 0
    if (tally.alternative) tally.alternative.usd += catalog.costOf(tally.alternative, usage, call.endNs) ?? 0
    return tally
  }

  function report({ first, last, calls, tokens, usd, alternative }: Tally, form: 'trivial' | 'heavy'): void {
    const savingUsd = alternative && roundUsd(usd - alternative.usd)
    const what =
      form === 'trivial'
        ? `${first.model} was used for ${plural(calls, 'trivial call')}`
        : `${first.model} took ${formatCount(tokens)} tokens to give ${plural(calls, 'short answer')}`
    const instead = alternative ? `; ${alternative.model} would have cost ${formatUsd(alternative.usd)}` : ''
    context.report({
      kind: 'oversized_model',
      severity: 'info',
      confidence: CONFIDENCE,
      onset: first,
      key: form,
      at: last,
      subject: first.model,
      count: calls,
      message: `${what}, at ${formatUsd(usd)}${instead}.`,
      advice:
        form === 'heavy'
          ? 'Send only the part of the context that the question needs, or use a cheaper model.'
          : alternative && `Try ${named(alternative.model)} on this task, and compare its answers.`,
      evidence: {
        calls,
        tokens,
        cost_usd: roundUsd(usd),
        cheaper_model: alternative?.model ?? null,
        saving_usd: savingUsd ?? null,
      },
      wastedUsd: savingUsd,
      isWasteEstimated: true,
    })
  }

  return {
    onOperation(operation) {
      const trace = getOrCreate(
        traces,
        operation.traceId,
        (): TraceTallies => ({ trivial: new Map(), heavy: new Map(), didRealWork: false }),
      )
      if (operation.kind === 'tool') trace.didRealWork = true
      if (operation.kind === 'model') onCall(operation, trace)
      if (operation.parentSpanId !== '' || trace.didRealWork) return
      for (const tally of trace.trivial.values()) report(tally, 'trivial')
    },
  }
}

function involvesTools({ finishReason, input = [], output = [] }: ModelOperation): boolean {
  if (TOOL_FINISH.test(finishReason ?? '')) return true
  return [...input.slice(-1), ...output].some(({ parts }) =>
    parts.some((part) => part.type === 'tool_call' || part.type === 'tool_result'),
  )
}

function cheaperModel(
  call: ModelOperation,
  usage: Usage,
  candidates: readonly string[],
  catalog: Catalog,
): string | undefined {
  const suitable = candidates.filter((model) => {
    const usd = catalog.costOf({ model }, usage, call.endNs)
    const fits = (catalog.contextWindowOf({ model }) ?? Number.POSITIVE_INFINITY) > (usage.inputTokens ?? 0)
    return fits && usd !== undefined && usd < (call.costUsd ?? 0)
  })
  const name = call.model?.toLowerCase() ?? ''
  return suitable.find((model) => name.includes(model.split('-')[0] ?? model)) ?? suitable[0]
}
