// Compiles the distance kernel from WebAssembly's text format.
import { readFileSync, writeFileSync } from 'node:fs'
import loadWabt from 'wabt'

const source = readFileSync(new URL('../src/models/trajectory/kernel.wat', import.meta.url), 'utf8')
const kernel = (await loadWabt()).parseWat('kernel.wat', source, { simd: true })
kernel.validate()
writeFileSync(new URL('../dist/models/trajectory/kernel.wasm', import.meta.url), kernel.toBinary({}).buffer)
