import { readFileSync } from 'node:fs'
import { packagePath } from '../../support/paths.ts'

declare const WebAssembly: {
  Module: new (code: Uint8Array) => object
  Instance: new (module: object) => { readonly exports: Kernel }
}

/** The sum is compared with the limit after each round. A vector's length must be a multiple of this. */
export const FLOATS_PER_ROUND = 64

/** What kernel.wat exports. */
export interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number }
  /**
   * Writes one float to `out` for each of one or more rows; the addresses are in bytes. A sum of squares only grows,
   * so once it is past `limit` it is written as it stands.
   */
  squaredDistances(query: number, rows: number, rowsEnd: number, rowBytes: number, out: number, limit: number): void
}

export function loadKernel(): Kernel {
  const code = readFileSync(packagePath('dist/models/trajectory/kernel.wasm'))
  return new WebAssembly.Instance(new WebAssembly.Module(code)).exports
}
