// Loaded with `node --import`: prints the process's CPU time and peak memory as it ends.
import { readFileSync } from 'node:fs'
import { isMainThread } from 'node:worker_threads'

// Worker threads load it too.
process.on('exit', () => {
  if (!isMainThread) return
  const { user, system } = process.cpuUsage()
  // Not `maxRSS`, which Linux starts at the size of the parent process.
  const [, kilobytes] = /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))
  console.error(JSON.stringify({ cpuSeconds: (user + system) / 1e6, megabytes: kilobytes / 1024 }))
})
