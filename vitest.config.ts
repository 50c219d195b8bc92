import { defineConfig } from 'vitest/config'

// Generous, because the first test that needs a model downloads it. No test measures time.
const timeouts = { testTimeout: 180_000, hookTimeout: 300_000 }

export default defineConfig({
  test: {
    projects: [
      {
        // Needs Node alone.
        test: {
          name: 'main',
          include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
          exclude: ['test/peers/**'],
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
