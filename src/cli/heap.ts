import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from 'node:perf_hooks'
import { getHeapStatistics, setFlagsFromString } from 'node:v8'

const MIN_GROWTH_PERCENT = 30
const MAX_GROWTH_PERCENT = 300

/**
 * Has V8 collect its heap each time that it has grown by about `bytes`. Left alone, it lets the heap grow to four times
 * what is in use, whatever our own bounds. It can only be given a share, and a small share of a small heap would make
 * it collect all the time.
 */
export function collectAfterGrowthOf(bytes: number): void {
  const setGrowth = (): void => {
    const percent = Math.round((100 * bytes) / getHeapStatistics().used_heap_size)
    setFlagsFromString(`--heap-growing-percent=${Math.min(Math.max(percent, MIN_GROWTH_PERCENT), MAX_GROWTH_PERCENT)}`)
  }
  setGrowth()
  new PerformanceObserver((list) => {
    const kinds = list.getEntries().map((entry) => (entry as { detail?: NodeGCPerformanceDetail }).detail?.kind)
    if (kinds.includes(constants.NODE_PERFORMANCE_GC_MAJOR)) setGrowth()
  }).observe({ entryTypes: ['gc'] })
}
