import { signal } from '@preact/signals'

const opened = signal<ReadonlySet<string>>(new Set())

/** Whether a part of a list is unfolded. It stays so while the reader looks at a run. */
export function unfolded(key: string): [isOpen: boolean, toggle: () => void] {
  const isOpen = opened.value.has(key)
  const toggle = (): void => {
    const keys = new Set(opened.value)
    if (!keys.delete(key)) keys.add(key)
    opened.value = keys
  }
  return [isOpen, toggle]
}
