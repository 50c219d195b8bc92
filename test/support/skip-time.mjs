// Loaded into a process with --import: each SIGUSR2 puts its clock forward by SKIP_SECONDS.
const now = Date.now
let skippedMs = 0
Date.now = () => now() + skippedMs
process.on('SIGUSR2', () => {
  skippedMs += Number(process.env.SKIP_SECONDS) * 1000
})
