/** Two decimals, for scores and similarities in evidence. */
export function toHundredths(value: number): number {
  return Math.round(value * 100) / 100
}
