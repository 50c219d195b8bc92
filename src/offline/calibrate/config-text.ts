import { Document, isMap, parseDocument, Scalar } from 'yaml'
import { asTyped } from '../../config/yaml-file.ts'
import { UserError } from '../../support/errors.ts'
import type { Threshold } from './index.ts'

const EARLIER_HEADING = /^# Calibrated on .*\n/

/** The user's config, comments and all, with the thresholds that have changed. */
export function configText(base: string | undefined, thresholds: readonly Threshold[], heading: string): string {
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
  return `# ${heading}\n${document.toString()}`
}

function openSection(document: Document, path: readonly string[]): void {
  if (isMap(document.getIn(path))) return
  if ((document.getIn(path) ?? null) !== null)
    throw new UserError(
      `Cannot add thresholds to "${path.join('.')}", which is an alias or an include. Write it out in the config.`,
    )
  document.setIn(path, document.createNode({}))
}
