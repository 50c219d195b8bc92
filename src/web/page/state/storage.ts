/** A browser may forbid storage. What is set then lasts as long as the page. */
const fallback = new Map<string, string | undefined>()

export function recall(name: string): string | undefined {
  try {
    return localStorage.getItem(`spanwatch.${name}`) ?? undefined
  } catch {
    return fallback.get(name)
  }
}

export function remember(name: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`spanwatch.${name}`)
    else localStorage.setItem(`spanwatch.${name}`, value)
  } catch {
    fallback.set(name, value)
  }
}
