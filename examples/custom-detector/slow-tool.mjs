import { defineDetector, z } from 'spanwatch'

export default defineDetector({
  name: 'slow_tool',
  description: 'A tool that keeps taking too long.',
  needs: 'tool spans',
  kinds: {
    slow: { description: 'One tool was slow several times.', advice: 'Give the tool a timeout, or cache its results.' },
  },
  options: z.strictObject({
    seconds: z.number().positive().default(30).describe('How long is too long.'),
    times: z.int().min(1).default(2).describe('How many slow calls make a finding.'),
  }),
  checks: [
    {
      scope: 'agent',
      tier: 'text',
      start({ options, report, checked }) {
        const slowCalls = new Map()
        return {
          onOperation(span) {
            if (span.kind !== 'tool') return
            checked()
            const seconds = Number(span.endNs - span.startNs) / 1e9
            if (seconds < options.seconds) return
            const { onset = span, count = 0 } = slowCalls.get(span.toolName) ?? {}
            slowCalls.set(span.toolName, { onset, count: count + 1 })
            if (count + 1 < options.times) return
            report({
              kind: 'slow',
              severity: 'warning',
              confidence: 0.9,
              onset,
              at: span,
              subject: span.toolName,
              count: count + 1,
              message: `${span.toolName} took over ${options.seconds} s ${count + 1} times.`,
              evidence: { seconds },
            })
          },
        }
      },
    },
  ],
})
