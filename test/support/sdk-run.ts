import { ROOT_CONTEXT, trace } from '@opentelemetry/api'
import { resources, tracing } from '@opentelemetry/sdk-node'

/** A looping run over its budget, through the official SDK and the given exporter. Its root ends with `end`. */
export async function startSdkRun(exporter) {
  const provider = new tracing.BasicTracerProvider({
    resource: resources.resourceFromAttributes({ 'service.name': 'shop', 'spanwatch.budget_usd': 0.015 }),
    spanProcessors: [new tracing.BatchSpanProcessor(exporter)],
  })
  const tracer = provider.getTracer('test')
  const root = tracer.startSpan('invoke_agent support', {
    attributes: { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': 'support' },
  })
  const spanIds = []
  const record = async (name, attributes) => {
    const span = tracer.startSpan(name, { attributes }, trace.setSpan(ROOT_CONTEXT, root))
    await new Promise((resolve) => setTimeout(resolve, 5))
    span.end()
    spanIds.push(span.spanContext().spanId)
  }
  for (const id of ['call_1', 'call_2', 'call_3']) {
    await record('chat gpt-4o', {
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'gpt-4o',
      'gen_ai.usage.input_tokens': 3600,
      'gen_ai.usage.output_tokens': 100,
      'gen_ai.output.messages': JSON.stringify([
        { role: 'assistant', parts: [{ type: 'tool_call', id, name: 'search', arguments: { q: 'order 7' } }] },
      ]),
    })
    await record('execute_tool search', {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'search',
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.arguments': '{"q": "order 7"}',
      'gen_ai.tool.call.result': 'No results.',
    })
  }
  await provider.forceFlush()
  return {
    traceId: root.spanContext().traceId,
    spanIds,
    async end() {
      root.end()
      await provider.shutdown()
    },
  }
}
