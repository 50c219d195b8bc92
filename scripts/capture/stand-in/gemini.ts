import { nextTurn, type Reply } from './script.ts'

export function streamGenerateContent(body: string): Reply {
  return { events: [generateContent(body).json] }
}

export function generateContent(body: string): { json: unknown } {
  const { id, calls, text, usage } = nextTurn(body, body.split('"functionResponse"').length - 1)
  const parts = text ? [{ text }] : calls.map(({ name, input }) => ({ functionCall: { name, args: input } }))
  const json = {
    responseId: `response-${id}`,
    modelVersion: 'gemini-2.5-flash',
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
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
