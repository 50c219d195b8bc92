import { readFile } from 'node:fs/promises'
import type { ServerResponse } from 'node:http'
import { packagePath } from '../support/paths.ts'
import { sendText } from './http.ts'

/** A list, so that no path from a request ever reaches the file system. */
const ASSETS = new Map([
  ['/', { file: 'index.html', type: 'text/html' }],
  ['/page.js', { file: 'page.js', type: 'text/javascript' }],
  ['/page.css', { file: 'page.css', type: 'text/css' }],
  ['/icon.svg', { file: 'icon.svg', type: 'image/svg+xml' }],
])

/** Sends one of the page's own files, which hold no data and need no token. False if the path names none. */
export async function sendAsset(path: string, response: ServerResponse): Promise<boolean> {
  const asset = ASSETS.get(path)
  if (asset) sendText(response, 200, await readFile(packagePath(`dist/web/page/${asset.file}`), 'utf8'), asset.type)
  return asset !== undefined
}
