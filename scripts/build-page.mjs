// Bundles the page into dist/web/page. Its libraries go into the bundle, so an installation needs none of them.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url))
const entry = (file, out) => ({ in: path(`src/web/page/${file}`), out })
const licenseOf = (name) => `${name}\n\n${readFileSync(path(`node_modules/${name}/LICENSE`), 'utf8')}`
const licenses = ['preact', '@preact/signals', '@preact/signals-core'].map(licenseOf).join('\n')

await build({
  entryPoints: [
    entry('main.tsx', 'page'),
    entry('styles/index.css', 'page'),
    entry('index.html', 'index'),
    entry('icon.svg', 'icon'),
  ],
  outdir: path('dist/web/page'),
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  footer: { js: `/*! This file includes:\n\n${licenses}*/` },
  logLevel: 'warning',
})
