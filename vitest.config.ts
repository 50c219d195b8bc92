import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

// Generous, because the first test that needs a model downloads it. No test measures time.
const timeouts = { testTimeout: 180_000, hookTimeout: 300_000 }

/** Their tests change nothing in the process, so they can share one, and load the program and its models once. */
const PURE = ['src/{annotations,detectors,dialects,engine,findings,history,text}/**/*.test.ts']

export default defineConfig({
  test: {
    // Many tests wait on other processes, so even two cores have room for more than one file at a time.
    maxWorkers: Math.min(8, Math.max(3, availableParallelism() - 1)),
    projects: [
      { test: { name: 'main:pure', include: PURE, isolate: false, ...timeouts } },
      {
        // Needs Node alone.
        test: {
          name: 'main',
          include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
          exclude: ['test/peers/**', ...PURE],
          ...timeouts,
        },
      },
      {
        // Needs Go, Python or a browser.
        test: { name: 'peers', include: ['test/peers/**/*.test.ts'], ...timeouts },
      },
    ],
  },
})
