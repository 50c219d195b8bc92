import { fileURLToPath } from 'node:url'

/** A path inside the installed package. The same from `src` and `dist`, so tests find built workers too. */
export function packagePath(relativePath: string): string {
  return fileURLToPath(new URL(`../../${relativePath}`, import.meta.url))
}
