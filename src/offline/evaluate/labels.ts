import { isSettings } from '../../config/merge.ts'
import type { Mark } from '../../store/index.ts'
import { messageOf, UserError } from '../../support/errors.ts'
import { suggestion } from '../../support/suggest.ts'
import { excerpt } from '../../support/text.ts'
import { COLUMNS, plainName, rowsOf } from './label-rows.ts'

/** What is known of one trace. True is a fault. */
export interface TraceLabels {
  /** For every detector that has no label of its own. */
  general?: boolean
  readonly byDetector: Map<string, boolean>
  slice?: string
}

export type Labels = Map<string, TraceLabels>

const FAULTY = new Set(['true', 'yes', 'y', '1', 'positive', 'bad', 'faulty', 'fail', 'failed'])
const HEALTHY = new Set(['false', 'no', 'n', '0', 'negative', 'good', 'healthy', 'ok', 'pass', 'passed', 'none'])
const TRACE_ID_LENGTH = 32

/** Reads JSON lines, a JSON array or CSV. A row with an empty label is not labelled yet. */
export function readLabels(path: string, detectors: readonly string[]): Labels {
  const labels: Labels = new Map()
  for (const { line, fields } of rowsOf(path)) {
    try {
      addRow(labels, fields, detectors)
    } catch (error) {
      throw new UserError(`${path}, line ${line}: ${messageOf(error)}`)
    }
  }
  if (labels.size === 0) throw new UserError(`${path} holds no labels. Each row needs a trace_id and a label.`)
  return labels
}

/** A finding marked right is a fault for its detector, and one marked wrong is none. A label in the file wins. */
export function addMarks(labels: Labels, marks: readonly Mark[]): void {
  const rightFirst = ['right', 'wrong'].flatMap((verdict) => marks.filter((mark) => mark.verdict === verdict))
  for (const { trace_id, detector, verdict } of rightFirst) {
    const trace = labelsOf(labels, trace_id)
    if (trace.general === undefined && !trace.byDetector.has(detector))
      trace.byDetector.set(detector, verdict === 'right')
  }
}

export function faultyTracesOf(labels: Labels): Set<string> {
  const faulty = [...labels].filter(([, { general, byDetector }]) => general || [...byDetector.values()].includes(true))
  return new Set(faulty.map(([traceId]) => traceId))
}

function labelsOf(labels: Labels, traceId: string): TraceLabels {
  const trace = labels.get(traceId) ?? { byDetector: new Map() }
  labels.set(traceId, trace)
  return trace
}

function addRow(labels: Labels, fields: unknown, known: readonly string[]): void {
  if (!isSettings(fields)) throw new Error('it must be an object with trace_id and label.')
  const byName = new Map(Object.entries(fields).map(([key, value]) => [plainName(key), value]))
  const column = (names: readonly string[]): string | undefined => {
    const name = names.find((each) => byName.has(each))
    return name === undefined ? undefined : String(byName.get(name) ?? '').trim()
  }
  const [id, label] = [column(COLUMNS.traceId), column(COLUMNS.label)?.toLowerCase()]
  if (id === undefined || label === undefined)
    throw new Error(`it needs trace_id and label, and has: ${excerpt(Object.keys(fields).join(', '))}.`)
  if (label === '') return

  const isYesOrNo = FAULTY.has(label) || HEALTHY.has(label)
  const named = ((isYesOrNo ? column(COLUMNS.detector) : label) ?? '')
    .toLowerCase()
    .split(/[\s,;|]+/)
    .filter(Boolean)
  const unknown = named.find((name) => !known.includes(name))
  if (unknown !== undefined && isYesOrNo)
    throw new Error(`unknown detector "${unknown}". ${suggestion(unknown, known)}`)
  if (unknown !== undefined)
    throw new Error(`the label "${excerpt(label)}" must be true (a fault), false, or the name of a detector.`)

  const isFaulty = !HEALTHY.has(label)
  const trace = labelsOf(labels, traceIdOf(id))
  const before = named.length > 0 ? named.map((name) => trace.byDetector.get(name)) : [trace.general]
  if (before.includes(!isFaulty)) throw new Error('an earlier line gives this trace the opposite label.')
  for (const name of named) trace.byDetector.set(name, isFaulty)
  if (named.length === 0) trace.general = isFaulty
  trace.slice = column(COLUMNS.slice) || trace.slice
}

/** Also as a UUID, with `0x`, or without its leading zeros, as other tools print it. */
function traceIdOf(text: string): string {
  const digits = text.toLowerCase().replace(/^'?(?:0x)?|-/g, '')
  if (/^[\da-f]{1,32}$/.test(digits)) return digits.padStart(TRACE_ID_LENGTH, '0')
  const hint = /^[\d.,]+e\+\d+$/.test(digits) ? ' A spreadsheet took it for a number: format that column as text.' : ''
  throw new Error(`"${excerpt(text)}" is not a trace id.${hint}`)
}
