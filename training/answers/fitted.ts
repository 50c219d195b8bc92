import { writeFileSync } from 'node:fs'

/** `path` is under src/detectors. */
export function writeFitted(path: string, command: string, source: string): void {
  const heading = `// Written by \`npm run ${command}\`. The detector's page names the data.`
  writeFileSync(new URL(`../../src/detectors/${path}`, import.meta.url), `${heading}\n${source}\n`)
}
