// A Vercel AI SDK agent that loops, and is stopped in its own process. Run it with: npm install && npm start
import { generateText, isStepCount, tool } from 'ai'
import { FindingError } from 'spanwatch/sdk'
import { z } from 'zod'
import { scriptedModel } from './scripted-model.ts'
import { sdk, spanwatch } from './telemetry.ts'

const lookupOrder = tool({
  description: 'Look an order up by its id.',
  inputSchema: z.object({ id: z.string() }),
  execute: async ({ id }) => `Order ${id} has 3 items.`,
})

console.log('The model is scripted: it needs no API key, and would ask for the same order 50 times.')
try {
  const { text } = await spanwatch.guard((abortSignal) =>
    generateText({
      model: scriptedModel('lookup_order', { id: 'A-1042' }), // Put a real model here.
      prompt: 'Where is order A-1042?',
      tools: { lookup_order: lookupOrder },
      stopWhen: isStepCount(50),
      telemetry: { functionId: 'support' },
      abortSignal,
    }),
  )
  console.log(`Finished: ${text}`)
} catch (error) {
  if (!(error instanceof FindingError)) throw error
  const { agent, detector, kind, message, advice } = error.finding
  console.log(`Stopped ${agent} for ${detector}/${kind}: ${message}\nTry: ${advice}`)
} finally {
  await sdk.shutdown()
}
