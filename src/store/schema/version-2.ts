import type { EvidenceType } from '../../detectors/evidence.ts'
import { quote } from '../sql.ts'
import { setAside } from './bookkeeping.ts'
import { calls } from './calls.ts'
import { qualified } from './ddl.ts'
import type { SchemaEditor } from './editor.ts'
import { DIMENSION_COLUMNS, findings, IS_OBEYED, marks, traces } from './results.ts'

/** The type of each of version 1's kinds of evidence, by `detector/kind` or else by detector. The others have none. */
const EVIDENCE_TYPES: Readonly<Record<string, EvidenceType>> = {
  loop: 'repetition',
  doom_loop: 'repetition',
  stagnation: 'series',
  convergence: 'series',
  context_overflow: 'context_use',
  'cost/budget': 'budget',
  'cost/growth': 'series',
  prompt_injection: 'planted_text',
  hallucination: 'claim',
  grounding: 'claim',
  retrieval_quality: 'retrieval',
  'persona_drift/role': 'role',
  'persona_drift/tone': 'role',
  state_corruption: 'changed_fields',
}

/** What only the spans can tell is filled in afterwards: see server/backfill.ts. */
export async function toVersion2(schema: SchemaEditor): Promise<void> {
  await schema.createTable(setAside)
  await schema.addColumns(traces, ['lacked_model', 'conversation_services', 'spent_usd', 'budget_usd'])
  await schema.createTable(calls)
  await schema.addColumns(traces, [
    'imported',
    'ending',
    'first_message',
    'steps',
    'tool_errors',
    ...Object.keys(DIMENSION_COLUMNS),
  ])
  await schema.addColumns(findings, ['waste_estimated', ...Object.keys(DIMENSION_COLUMNS)])
  await schema.addColumns(marks, ['obeyed', 'text_digest'])
  await typeEvidence(schema)
  await noteMarksOnObeyedAttacks(schema)
}

function typeEvidence(schema: SchemaEditor): Promise<void> {
  const types = `map(${Object.entries(EVIDENCE_TYPES).flat().map(quote).join(', ')})`
  const type = `concat(${types}[concat(detector, '/', kind)], ${types}[toString(detector)])`
  // Where no call's size was known, an overflow has no tokens to draw.
  const canBeDrawn = "(detector != 'context_overflow' OR JSONHas(evidence, 'tokens'))"
  return schema.rewrite(
    findings,
    { evidence: `concat('{"type":"', ${type}, '",', substring(evidence, 2))` },
    `${type} != '' AND startsWith(evidence, '{"') AND NOT startsWith(evidence, '{"type":') AND ${canBeDrawn}`,
  )
}

/** Only a mark that came after the agent had obeyed was made on an obeyed attack. */
function noteMarksOnObeyedAttacks(schema: SchemaEditor): Promise<void> {
  const obeyed = `SELECT id, min(written_at) AS since FROM ${qualified(schema.placement, findings.name)}
    WHERE ${IS_OBEYED} GROUP BY id`
  const later = `SELECT finding_id, time FROM ${qualified(schema.placement, marks.name)} AS m
    GLOBAL JOIN (${obeyed}) AS f ON m.finding_id = f.id WHERE time >= since`
  return schema.rewrite(marks, { obeyed: 'true' }, `NOT obeyed AND (finding_id, time) GLOBAL IN (${later})`)
}
