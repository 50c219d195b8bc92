// On Linux x64, onnxruntime-node's postinstall script fetches CUDA libraries from NuGet, and fails the whole install
// where it cannot. A package has no way to pass it the flag that says not to, but it fetches nothing if the files are
// there. npm runs every preinstall script before any postinstall script, so this one puts empty files in their place.
// To get the real ones, see docs/models.md.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const require = createRequire(import.meta.url)

/** A project that depends on the runtime itself shares our copy, and decides for itself. */
function isUsedByProject() {
  const manifest = join(process.env.npm_config_local_prefix ?? '.', 'package.json')
  if (!existsSync(manifest)) return false
  const { dependencies, devDependencies, optionalDependencies } = JSON.parse(readFileSync(manifest, 'utf8'))
  return 'onnxruntime-node' in { ...dependencies, ...devDependencies, ...optionalDependencies }
}

function writePlaceholders() {
  const runtime = dirname(require.resolve('onnxruntime-node/package.json'))
  const { requirements, manifests } = require(join(runtime, 'script/install-metadata.js'))
  const platform = `${process.platform}/${process.arch}`
  for (const name of requirements[platform] ?? []) {
    for (const file of Object.keys(manifests[`${platform}:${name}`])) {
      const path = join(runtime, 'bin/napi-v6', platform, file)
      if (!existsSync(path)) writeFileSync(path, '')
    }
  }
}

try {
  if (!isUsedByProject()) writePlaceholders()
} catch {
  // The runtime is not unpacked yet, or is laid out otherwise. Its own script then decides, and the install goes on.
}
