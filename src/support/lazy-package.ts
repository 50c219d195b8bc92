import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'

/** For a package that is large and seldom needed, where the code that needs it cannot wait. It is loaded on first use. */
export function lazyPackage<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined
  return () => {
    // By its path, since a package may offer itself only to `import`.
    loaded ??= createRequire(import.meta.url)(fileURLToPath(import.meta.resolve(name))) as Exports
    return loaded
  }
}
