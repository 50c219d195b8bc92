import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from 'node:perf_hooks'
import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'

interface Growth {
  readonly bytes: number
  /** The bytes in use in each thread's heap. */
  readonly used: Float64Array
}

const MIN_GROWTH_PERCENT = 15
const MAX_GROWTH_PERCENT = 300
const MAX_HEAPS = 256
const GROWTH = 'spanwatch heap growth'

/**
 * Has V8 collect its heaps each time that they have grown by about `bytes`. Left alone, it lets a heap grow to four times
 * what is in use, whatever our own bounds. It can only be given a share, and a small share of a small heap would make
 * it collect all the time.
 */
export function collectAfterGrowthOf(bytes: number): void {
  const used = new Float64Array(new SharedArrayBuffer(MAX_HEAPS * Float64Array.BYTES_PER_ELEMENT))
  setEnvironmentData(GROWTH, { bytes, used } satisfies Growth)
  countHeap(0)
}

/** The share is one for the whole process, so each thread that keeps much counts its heap, under a number of its own. */
export function countHeap(number: number): void {
  const growth = getEnvironmentData(GROWTH) as Growth | undefined
  if (!growth) return
  const setGrowth = (): void => {
    growth.used[number] = getHeapStatistics().used_heap_size
    const percent = Math.round((100 * growth.bytes) / growth.used.reduce((sum, bytes) => sum + bytes))
    setFlagsFromString(`--heap-growing-percent=${Math.min(Math.max(percent, MIN_GROWTH_PERCENT), MAX_GROWTH_PERCENT)}`)
  }
  setGrowth()
  new PerformanceObserver((list) => {
    const kinds = list.getEntries().map((entry) => (entry as { detail?: NodeGCPerformanceDetail }).detail?.kind)
    if (kinds.includes(constants.NODE_PERFORMANCE_GC_MAJOR)) setGrowth()
  }).observe({ entryTypes: ['gc'] })
}
