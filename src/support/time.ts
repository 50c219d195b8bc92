export const NS_PER_MS = 1_000_000n

export function toMs(ns: bigint): number {
  return Number(ns) / 1e6
}

export function toNs(ms: number): bigint {
  return BigInt(Math.round(ms)) * NS_PER_MS
}

export function toIsoTime(ns: bigint): string {
  return new Date(Number(ns / NS_PER_MS)).toISOString()
}
