import { useEffect } from 'preact/hooks'

export const SHORTCUTS = [
  ['j  k', 'Next and previous problem, run or finding'],
  ['Enter', 'Open it'],
  ['s', 'Go to the steps; then ↑ ↓, PgUp, PgDn, Home, End'],
  ['r  w  m', 'Mark the open finding right or wrong, or mute its pattern'],
  ['u', 'Up to the overview'],
  ['/', 'Open a trace by its id'],
  ['?', 'These keys'],
] as const

function moveAmongRows(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('[data-row]')]
  const focused = rows.indexOf(document.activeElement as HTMLElement)
  const at = focused >= 0 ? focused : rows.findIndex((row) => row.dataset.row === 'current')
  const next = rows[Math.max(0, Math.min(rows.length - 1, at + by))]
  next?.focus()
  if (next?.dataset.row === 'opens') next.click()
}

/** An element with `data-key` is pressed, or given the focus, by that key. */
function onKey(event: KeyboardEvent): void {
  const { key, target } = event
  const isTyping = target instanceof Element && target.matches('input:not([type=checkbox]), select, textarea')
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return
  const owner = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)
  if (key === 'j' || key === 'k') moveAmongRows(key === 'j' ? 1 : -1)
  else if (owner?.matches('a, button')) owner.click()
  else if (owner) owner.focus()
  else return
  event.preventDefault()
}

export function useShortcuts(): void {
  useEffect(() => {
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])
}
