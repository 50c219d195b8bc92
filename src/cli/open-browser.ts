import { spawn } from 'node:child_process'

function opener(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env
  if (BROWSER) return BROWSER
  if (process.platform === 'darwin') return 'open'
  if (process.platform === 'win32') return 'explorer.exe'
  // Without a desktop, xdg-open would start a text browser, which cannot show the page.
  return DISPLAY || WAYLAND_DISPLAY ? 'xdg-open' : undefined
}

/** A failure is no error: the caller prints the address as well. */
export function openInBrowser(url: string): void {
  const command = opener()
  if (command === undefined) return
  // Detached, so that Ctrl-C does not close the user's browser.
  spawn(command, [url], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref()
}
