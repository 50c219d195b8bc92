import { execFile } from 'node:child_process'
import { packagePath } from '../../src/support/paths.ts'

const STRICT = ['--ignoreConfig', '--strict', '--noEmit', '--module', 'nodenext', '--target', 'es2023']
const NODE_TYPES = ['--types', 'node', '--typeRoots', packagePath('node_modules/@types')]

/** Checks a user's file as their compiler would, and gives its complaints. */
export function typeCheck(cwd, file, ...flags) {
  return new Promise((resolve) => {
    execFile(
      packagePath('node_modules/.bin/tsc'),
      [...STRICT, ...NODE_TYPES, ...flags, file],
      { cwd },
      (error, stdout) => resolve(error ? stdout || error.message : ''),
    )
  })
}
