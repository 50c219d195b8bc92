#!/usr/bin/env node
import { constants } from 'node:os'
import { CommanderError } from 'commander'
import { RetryableError, UserError } from '../support/errors.ts'
import { EXIT_BAD_INPUT, exitEarly, onOutputError } from './exit.ts'
import { createProgram } from './program.ts'
import { clearStatus, colorsFor, note, safe } from './terminal.ts'

process.stdout.on('error', onOutputError)

// Leaving through `exit` lets temporary files be removed. A command that shuts down in its own way listens too.
for (const signal of ['SIGINT', 'SIGTERM'] as const)
  process.on(signal, () => {
    if (process.listenerCount(signal) === 1) void exitEarly(128 + constants.signals[signal])
  })

try {
  await createProgram().parseAsync()
} catch (error) {
  process.exitCode = exitCodeAfter(error)
}
clearStatus()

function exitCodeAfter(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_BAD_INPUT
  const isExpected = error instanceof UserError || error instanceof RetryableError
  const text = isExpected ? error.message : String((error as Error)?.stack ?? error)
  note(`${colorsFor(process.stderr).red('error:')} ${text.split('\n').map(safe).join('\n')}`)
  return EXIT_BAD_INPUT
}
