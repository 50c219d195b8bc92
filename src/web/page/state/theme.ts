import { signal } from '@preact/signals'
import { recall, remember } from './storage.ts'

type Theme = 'light' | 'dark'

const systemIsDark = matchMedia('(prefers-color-scheme: dark)')
const ofSystem = (): Theme => (systemIsDark.matches ? 'dark' : 'light')

export const theme = signal<Theme>(ofSystem())

function apply(): void {
  const chosen = recall('theme')
  const current = chosen === 'light' || chosen === 'dark' ? chosen : ofSystem()
  document.documentElement.style.colorScheme = current
  theme.value = current
}

/** Going back to what the system says follows the system again. */
export function toggleTheme(): void {
  const other = theme.value === 'dark' ? 'light' : 'dark'
  remember('theme', other === ofSystem() ? undefined : other)
  apply()
}

systemIsDark.addEventListener('change', apply)
apply()
