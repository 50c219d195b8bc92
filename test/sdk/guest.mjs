// An application that makes many runs and never shuts the processor down. It reports on its way out.
import { createRequire, register } from 'node:module'

const FORBIDDEN = /chdb|clickhouse|grpc-js|onnxruntime|commander|dist\/(?:cli|web)\/|dist\/store\/(?!settings)/
const hook = `export function load(url, context, next) {
  if (${FORBIDDEN}.test(url)) throw new Error('Loaded ' + url)
  return next(url, context)
}`
register(`data:text/javascript,${encodeURIComponent(hook)}`)
const { ROOT_CONTEXT, trace } = await import('@opentelemetry/api')
const { BasicTracerProvider } = await import('@opentelemetry/sdk-trace-base')
const { SpanwatchProcessor } = await import('spanwatch/sdk')

const spanwatch = new SpanwatchProcessor({ config: { pipeline: { history_mb: 2 } } })
const tracer = new BasicTracerProvider({ spanProcessors: [spanwatch] }).getTracer('test')
let stopped = 0

/** Gives the heap's size afterwards. No agent's span is ever ended. */
async function makeRuns(count) {
  for (let run = 0; run < count; run++) {
    const agent = tracer.startSpan('invoke_agent a', { attributes: { 'gen_ai.operation.name': 'invoke_agent' } })
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.call.arguments': '{"id": 7}',
      'gen_ai.tool.call.result': 'Order 7 has 3 items.',
    }
    const signal = spanwatch.signal(agent)
    for (let call = 0; call < 3; call++)
      tracer.startSpan('execute_tool search', { attributes }, trace.setSpan(ROOT_CONTEXT, agent)).end()
    if (signal.aborted) stopped++
    await new Promise(setImmediate)
  }
  globalThis.gc()
  return process.memoryUsage().heapUsed
}

const before = await makeRuns(200)
const bytesPerRun = ((await makeRuns(1000)) - before) / 1000
const forbidden = Object.keys(createRequire(import.meta.url).cache).filter((path) => FORBIDDEN.test(path))
console.log(JSON.stringify({ stopped, bytesPerRun, forbidden }))
