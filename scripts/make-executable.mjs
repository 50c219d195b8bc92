import { chmodSync } from 'node:fs'

// tsc writes plain files, and the package's `bin` must run as a program.
chmodSync(new URL('../dist/cli/main.js', import.meta.url), 0o755)
