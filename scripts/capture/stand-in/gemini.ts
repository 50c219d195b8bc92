import { nextTurn, type Reply } from './script.ts'

export function streamGenerateContent(body: string): Reply {
  return { events: [generateContent(body).json] }
}

export function generateContent(body: string): { json: unknown } {
  const { id, call, text, usage } = nextTurn(body, body.split('"functionResponse"').length - 1)
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text }
  const json = {
    responseId: `response-${id}`,
    modelVersion: 'gemini-2.5-flash',
    candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output - usage.reasoning,
      thoughtsTokenCount: usage.reasoning,
      totalTokenCount: usage.input + usage.output,
    },
  }
  return { json }
}
