// A Vercel AI SDK agent that asks for one refund twice. The second is refused. Run it with: npm install && npm run refund
import { generateText, isStepCount, tool } from 'ai'
import { z } from 'zod'
import { scriptedModel } from './scripted-model.ts'
import { sdk, spanwatch } from './telemetry.ts'

const issueRefund = tool({
  description: 'Refund an order.',
  inputSchema: z.object({ id: z.string(), amount: z.number() }),
  execute: spanwatch.gate('issue_refund', async ({ id, amount }) => {
    console.log(`Paid $${amount} for ${id}.`)
    return 'Refunded.'
  }),
})

console.log('The model is scripted: it needs no API key, and asks for the same refund twice.')
const { toolResults } = await generateText({
  model: scriptedModel('issue_refund', { id: 'A-1042', amount: 59 }), // Put a real model here.
  prompt: 'Please refund order A-1042.',
  tools: { issue_refund: issueRefund },
  stopWhen: isStepCount(2),
})
console.log(`The model is told: ${toolResults.at(-1)?.output}`)
await sdk.shutdown()
