export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN
}

export const median = (values: readonly number[]): number => percentile(values, 0.5)

export const figure = (value: number): string => value.toLocaleString('en-US', { maximumSignificantDigits: 3 })

/** The median, with the lowest and the highest. */
export function spread(values: readonly number[], unit = ''): string {
  const range = values.length > 1 ? ` (${figure(Math.min(...values))}–${figure(Math.max(...values))})` : ''
  return `${figure(median(values))}${unit}${range}`
}

export async function repeat<T>(times: number, measure: (round: number) => Promise<T>): Promise<T[]> {
  const results: T[] = []
  for (let round = 0; round < times; round++) results.push(await measure(round))
  return results
}

/** The median of each round's ratio. The sides take turns, so a machine whose speed drifts slows both alike. */
export function medianRatio(ours: readonly number[], theirs: readonly number[]): number {
  return median(ours.map((value, round) => value / theirs[round]))
}

/** The seconds that pass, and those of CPU time in all this process's threads. */
export async function timed(work: () => Promise<unknown>): Promise<{ seconds: number; cpuSeconds: number }> {
  const [start, before] = [performance.now(), process.cpuUsage()]
  await work()
  const { user, system } = process.cpuUsage(before)
  return { seconds: (performance.now() - start) / 1000, cpuSeconds: (user + system) / 1e6 }
}
