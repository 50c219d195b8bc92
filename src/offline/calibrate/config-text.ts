import { Document, isMap, isSeq, parseDocument, Scalar } from 'yaml'
import { asTyped } from '../../config/yaml-file.ts'
import { UserError } from '../../support/errors.ts'
import type { Calibration } from './index.ts'

const EARLIER_HEADING = /^# Calibrated on .*\n/

/** The user's config, comments and all, with the thresholds that have changed and the texts that were learned. */
export function configText(
  base: string | undefined,
  { thresholds, harnessTexts }: Pick<Calibration, 'thresholds' | 'harnessTexts'>,
  heading: string,
): string {
  const document: Document =
    base === undefined ? new Document() : parseDocument(asTyped(base).replace(EARLIER_HEADING, ''))
  if (document.errors.length > 0 || !(isMap(document.contents) || (document.toJS() ?? null) === null))
    throw new UserError('Cannot add thresholds to a config that is not one YAML document of "key: value" lines.')
  if (!isMap(document.contents)) document.contents = document.createNode({})
  for (const { detector, option, before, value } of thresholds) {
    if (value === before) continue
    const path = ['detectors', detector, ...option.split('.')]
    for (let depth = 1; depth < path.length; depth++) openSection(document, path.slice(0, depth))
    document.setIn(path, Object.assign(new Scalar(value), { comment: ` was ${before}` }))
  }
  if (harnessTexts.length > 0) addHarnessTexts(document, harnessTexts)
  return `# ${heading}\n${document.toString()}`
}

function addHarnessTexts(document: Document, texts: readonly string[]): void {
  const path = ['annotations', 'harness_texts']
  openSection(document, path.slice(0, 1))
  if ((document.getIn(path) ?? null) === null) document.setIn(path, document.createNode([]))
  const list = document.getIn(path)
  if (!isSeq(list)) throw notWrittenOut(path)
  list.flow = false
  for (const text of texts) list.add(Object.assign(new Scalar(text), { type: Scalar.QUOTE_DOUBLE }))
}

function openSection(document: Document, path: readonly string[]): void {
  if (isMap(document.getIn(path))) return
  if ((document.getIn(path) ?? null) !== null) throw notWrittenOut(path)
  document.setIn(path, document.createNode({}))
}

function notWrittenOut(path: readonly string[]): UserError {
  return new UserError(
    `Cannot add settings to "${path.join('.')}", which is an alias or an include. Write it out in the config.`,
  )
}
