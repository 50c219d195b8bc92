import { useEffect } from 'preact/hooks'

export const SHORTCUTS = [
  ['j  k', 'Next and previous problem, run or finding'],
  ['Enter', 'Open it'],
  ['s', 'Go to the steps; then ↑ ↓, PgUp, PgDn, Home, End'],
  ['r  w  m', 'Mark the open finding right or wrong, or mute its pattern'],
  ['z', 'Undo that'],
  ['u', 'Up to the list'],
  ['/', 'Search the runs'],
  ['?', 'These keys'],
] as const

/** Keys that come closer together than this are typing that was meant for somewhere else. */
const TYPING_GAP_MS = 700

let typingUntil = 0
let pendingSave: { readonly timer: number; readonly press: () => void } | undefined

function moveAmongRows(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('[data-row]')]
  const focused = rows.indexOf(document.activeElement as HTMLElement)
  const at = focused >= 0 ? focused : rows.findIndex((row) => row.dataset.row === 'current')
  const next = rows[Math.max(0, Math.min(rows.length - 1, at + by))]
  next?.focus()
  if (next?.dataset.row === 'opens') next.click()
}

/** A key that saves something first waits to see whether it begins a word. */
function pressSoon(button: HTMLElement): void {
  const press = (): void => {
    pendingSave = undefined
    if (button.isConnected) button.click()
  }
  pendingSave = { timer: window.setTimeout(press, TYPING_GAP_MS), press }
}

/** An element with `data-key` is pressed, or given the focus, by that key. */
function onKey(event: KeyboardEvent): void {
  const { key, target, timeStamp } = event
  const isInField = target instanceof Element && target.matches('input:not([type=checkbox]), select, textarea')
  if (isInField || key.length > 1 || event.ctrlKey || event.metaKey || event.altKey) return
  const isMove = key === 'j' || key === 'k'
  const owner = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)
  const waiting = pendingSave
  pendingSave = undefined
  clearTimeout(waiting?.timer)
  // A mark and then a move is how findings are gone through.
  if (isMove) waiting?.press()
  if (timeStamp < typingUntil || (!isMove && (waiting || !owner))) {
    typingUntil = timeStamp + TYPING_GAP_MS
    return
  }
  if (isMove) moveAmongRows(key === 'j' ? 1 : -1)
  else if (owner?.matches('[data-saves]')) pressSoon(owner)
  else if (owner?.matches('a, button')) owner.click()
  else owner?.focus()
  event.preventDefault()
}

export function useShortcuts(): void {
  useEffect(() => {
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])
}
