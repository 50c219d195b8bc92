import { ROOT_CONTEXT, trace } from '@opentelemetry/api'
import { BasicTracerProvider } from '@opentelemetry/sdk-trace-base'
import { SpanwatchProcessor } from 'spanwatch/sdk'

const spanwatch = new SpanwatchProcessor()
const tracer = new BasicTracerProvider({ spanProcessors: [spanwatch] }).getTracer('test')
const agent = tracer.startSpan('invoke_agent support', { attributes: { 'gen_ai.operation.name': 'invoke_agent' } })
const attributes = {
  'gen_ai.operation.name': 'execute_tool',
  'gen_ai.tool.call.arguments': '{"id": 7}',
  'gen_ai.tool.call.result': 'Order 7 has 3 items.',
}
const signal = spanwatch.signal(agent)
let calls = 0
for (; calls < 50 && !signal.aborted; calls++)
  tracer.startSpan('execute_tool search', { attributes }, trace.setSpan(ROOT_CONTEXT, agent)).end()
const { finding } = signal.reason
console.log(`${finding.agent} ${finding.detector}/${finding.kind} after ${calls} calls`)
