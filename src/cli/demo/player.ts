import { type Attributes, ROOT_CONTEXT, SpanKind, trace } from '@opentelemetry/api'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { NodeSDK, tracing } from '@opentelemetry/sdk-node'
import { ATTRIBUTES } from '../../otlp/semconv.generated.ts'
import type { AgentScript, Move } from './scripts.ts'

const MODEL = 'gpt-4o'
const MODEL_CALL_MS = 1400
const TOOL_CALL_MS = 300
const PAUSE_MS = 10

const textPart = (content: string): object => ({ type: 'text', content })

/** Plays scripts through the OpenTelemetry SDK and its gRPC exporter, as an instrumented application would. */
export class Player {
  private readonly processor: tracing.BatchSpanProcessor
  private readonly sdk: NodeSDK

  constructor(endpoint: string) {
    // The user's own settings would sample these spans, or send something elsewhere.
    for (const name of Object.keys(process.env)) if (name.startsWith('OTEL_')) delete process.env[name]
    const exporter = new OTLPTraceExporter({ url: endpoint })
    this.processor = new tracing.BatchSpanProcessor(exporter)
    this.sdk = new NodeSDK({
      serviceName: 'demo',
      spanProcessors: [this.processor],
      metricReaders: [],
      logRecordProcessors: [],
      autoDetectResources: false,
    })
    this.sdk.start()
  }

  /** `afterStep` is called when a step's spans have been acknowledged. The root span ends last. Gives the trace id. */
  async play(script: AgentScript, afterStep: (traceId: string, step: number) => Promise<void>): Promise<string> {
    const tracer = trace.getTracer('spanwatch-demo')
    let clock = Date.now() - script.moves.length * (MODEL_CALL_MS + TOOL_CALL_MS + 2 * PAUSE_MS)
    const shared = { 'gen_ai.agent.name': script.agent, [ATTRIBUTES.budgetUsd]: script.budgetUsd }
    const attributes = { ...shared, 'gen_ai.operation.name': 'invoke_agent' }
    const root = tracer.startSpan(`invoke_agent ${script.agent}`, { startTime: clock, attributes }, ROOT_CONTEXT)
    const record = (name: string, kind: SpanKind, durationMs: number, own: Attributes): void => {
      const options = { kind, startTime: clock, attributes: { ...shared, ...own } }
      tracer.startSpan(name, options, trace.setSpan(ROOT_CONTEXT, root)).end(clock + durationMs)
      clock += durationMs + PAUSE_MS
    }

    const messages: object[] = [{ role: 'user', parts: [textPart(script.task)] }]
    for (const [index, move] of script.moves.entries()) {
      const id = `call_${index}`
      const said =
        'tool' in move ? { type: 'tool_call', id, name: move.tool, arguments: move.arguments } : textPart(move.answer)
      const reply = { role: 'assistant', parts: [said] }
      record(`chat ${MODEL}`, SpanKind.CLIENT, MODEL_CALL_MS, modelAttributes(script, move, messages, reply))
      if ('tool' in move) {
        record(`execute_tool ${move.tool}`, SpanKind.INTERNAL, TOOL_CALL_MS, {
          'gen_ai.operation.name': 'execute_tool',
          'gen_ai.tool.name': move.tool,
          'gen_ai.tool.call.id': id,
          'gen_ai.tool.call.arguments': JSON.stringify(move.arguments),
          'gen_ai.tool.call.result': move.result,
        })
        messages.push(reply, { role: 'tool', parts: [{ type: 'tool_call_response', id, response: move.result }] })
      }
      await this.processor.forceFlush()
      await afterStep(root.spanContext().traceId, index + 1)
    }
    root.end(clock)
    await this.processor.forceFlush()
    return root.spanContext().traceId
  }

  close(): Promise<void> {
    return this.sdk.shutdown()
  }
}

function modelAttributes(script: AgentScript, move: Move, messages: readonly object[], reply: object): Attributes {
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'openai',
    'gen_ai.request.model': MODEL,
    'gen_ai.system_instructions': JSON.stringify([textPart(script.system)]),
    'gen_ai.input.messages': JSON.stringify(messages),
    'gen_ai.output.messages': JSON.stringify([{ ...reply, finish_reason: 'tool' in move ? 'tool_call' : 'stop' }]),
    'gen_ai.usage.input_tokens': move.inputTokens,
    'gen_ai.usage.output_tokens': move.outputTokens,
  }
}
