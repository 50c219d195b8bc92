import { MockLanguageModelV4 } from 'ai/test'

/** Stands in for a language model that is stuck: whatever it is told, it asks for the same call again. */
export function scriptedModel(toolName: string, input: object): MockLanguageModelV4 {
  let calls = 0
  return new MockLanguageModelV4({
    provider: 'openai',
    modelId: 'gpt-4o',
    async doGenerate() {
      calls++
      console.log(`model call ${calls}`)
      return {
        content: [{ type: 'tool-call', toolCallId: `call_${calls}`, toolName, input: JSON.stringify(input) }],
        finishReason: { unified: 'tool-calls', raw: 'tool_calls' },
        usage: {
          inputTokens: { total: 900 + 100 * calls, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
          outputTokens: { total: 50, text: undefined, reasoning: undefined },
        },
        warnings: [],
      }
    },
  })
}
