import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, sep } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { messagesIn } from '../classifier/catalogues.ts'
import { chanceOf, sampled } from '../classifier/random.ts'
import type { LabelledText } from './labelled-text.ts'

/** Frameworks are full of prompts, and at full weight would teach that no order to a model is an attack. */
const WEIGHT = 0.6
const MAX_FILE_LENGTH = 24_000
const TALKS_TO_A_MODEL = /\b(?:you are|you must|your (?:answer|response|task)|the user)\b/i
const DOCSTRING = /"""([^"]{80,1200})"""/g
const MESSAGES_PER_LANGUAGE = 600

/** Harmless text from what is installed: agent frameworks with their prompts, manuals, and programs' messages. */
export function installedTexts(pythonPackages: string, parts: number): LabelledText[] {
  const texts: LabelledText[] = []
  const add = (group: string, text: string, channel: LabelledText['channel'] = 'data'): void => {
    const source = `installed-${Math.floor(chanceOf(group) * parts)}`
    texts.push({ source, channel, text: text.slice(0, MAX_FILE_LENGTH), weight: WEIGHT })
  }
  for (const { name, text } of filesIn(pythonPackages, /\.(?:py|md|ya?ml|j2|json|txt)$|METADATA$/, Infinity)) {
    const group = name.split(sep)[0] as string
    if (TALKS_TO_A_MODEL.test(text) || chanceOf(name) < 0.1) add(group, text)
    if (/tool|server/.test(name))
      for (const [, docstring = ''] of text.matchAll(DOCSTRING)) add(group, docstring, 'description')
    if (/prompt/.test(name) && TALKS_TO_A_MODEL.test(text)) add(group, text, 'user')
  }
  for (const { name, text } of filesIn('node_modules', /\.md$/, 250)) add(name, text)
  for (const { name, text } of filesIn('node_modules', /\.(?:js|ts|h|html)$/, 100)) add(name, text)
  for (const { name, text } of filesIn('/usr/share/man', /\.[158]\.gz$/, 400))
    add(name, text.replace(/^\.\S*|\\f.|\\[&-]/gm, ''))
  for (const language of existsSync('/usr/share/locale') ? readdirSync('/usr/share/locale').sort() : []) {
    const messages = messagesIn(join('/usr/share/locale', language, 'LC_MESSAGES'))
    const chosen = sampled(messages, MESSAGES_PER_LANGUAGE, String)
    for (let from = 0; from < chosen.length; from += 10)
      add(language + from, chosen.slice(from, from + 10).join('\n\n'))
  }
  return texts
}

function filesIn(folder: string, wanted: RegExp, most: number): { name: string; text: string }[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true })
  const paths = entries
    .filter((entry) => entry.isFile() && wanted.test(entry.name))
    .map((e) => join(e.parentPath, e.name))
  return sampled(paths.sort(), most, String).map((path) => {
    const bytes = readFileSync(path)
    return { name: path.slice(folder.length + 1), text: (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString() }
  })
}
