import type { Operation } from '../../dialects/operation.ts'
import type { JsonObject } from '../../support/json/values.ts'
import { getOrCreate } from '../../support/maps.ts'
import { excerpt, formatCount, plural } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { allNamed, named } from '../shared/naming.ts'
import { boundsFault } from './bounds.ts'
import { ChangeCheck } from './changes.ts'
import { DuplicationCheck } from './duplication.ts'
import type { Fault, FaultKind } from './fault.ts'
import type { Options } from './options.ts'
import { relationFault } from './relations.ts'
import { asObject, MAX_FIELDS, type Snapshot, snapshotOf } from './snapshot.ts'
import { VelocityCheck } from './velocity.ts'

const CONFIDENCE: Record<FaultKind, number> = {
  type_drift: 0.85,
  nullification: 0.7,
  missing_fields: 0.8,
  bounds: 0.9,
  velocity: 0.7,
  cross_field: 0.9,
  duplication: 0.9,
}
const ADVICE: Record<FaultKind, (node: string, fields: string) => string> = {
  type_drift: (node, fields) => `Validate ${fields} against a schema before ${node} writes to the state.`,
  nullification: (node, fields) => `See whether ${node} writes a failed look-up or an absent key over ${fields}.`,
  missing_fields: (node) => `See whether ${node} replaces the state where it should merge into it.`,
  bounds: (node, fields) => `Check ${fields} where ${node} computes or extracts it, and reject a wrong value there.`,
  velocity: (node, fields) => `Find what undoes the writes of ${node} to ${fields}, and give the field one owner.`,
  cross_field: (node, fields) => `Have ${node} check ${fields} against the other field before it writes.`,
  duplication: (node, fields) => `Have ${node} hand back only the new items of ${fields}, or merge the list by id.`,
}
const WEAK_CONFIDENCE = 0.35
const FIELDS_IN_EVIDENCE = 20
const FIELDS_IN_MESSAGE = 3
const PATH_CHARACTERS = 80
const NO_STATE: Snapshot = { fields: new Map(), listed: [], isWhole: true }

/** Follows one agent's state. Faults of one kind that begin together are one finding. */
export class StateWatch {
  private last?: { readonly state: JsonObject; readonly snapshot: Snapshot; readonly operation: Operation }
  private readonly changes: ChangeCheck
  private readonly duplication = new DuplicationCheck()
  private readonly velocity: VelocityCheck
  /** By kind, strength and field. */
  private readonly incidents = new Map<string, { incident: Incident }>()

  /** `changesOnly` is for states whose values another watch checks. */
  constructor(
    private readonly context: Context<Options>,
    private readonly changesOnly = false,
  ) {
    this.changes = new ChangeCheck(context.options)
    this.velocity = new VelocityCheck(context.options)
  }

  observe(operation: Operation, value: unknown, isPartial: boolean): void {
    const { options } = this.context
    const isNewTrace = this.last?.operation.traceId !== operation.traceId
    // A node's update is laid over its own trace's state: an earlier turn's may have been reset unseen.
    const base = isPartial && !isNewTrace ? this.last?.state : undefined
    const state = { ...base, ...asObject(value) }
    const after = snapshotOf(state, options)
    this.context.checked()
    if (!after.isWhole) {
      this.context.skipped(`A state has over ${formatCount(MAX_FIELDS)} fields: name its large parts in ignore_fields.`)
    }

    const faults = [
      ...this.changes.faultsOf({ before: this.last?.snapshot ?? NO_STATE, after, isPartial, isNewTrace }),
      ...this.velocity.faultsOf(after),
      ...this.duplication.faultsOf(this.last?.snapshot ?? NO_STATE, after),
    ]
    for (const field of this.changesOnly ? [] : [...after.fields.values(), ...after.listed]) {
      const found = [boundsFault(field, options.bounds), relationFault(field, after, options.cross_field)]
      for (const fault of found) if (fault !== undefined) faults.push(fault)
    }
    this.report(faults, operation)
    this.last = { state, snapshot: after, operation }
  }

  private report(faults: readonly Fault[], at: Operation): void {
    const fresh = new Map<string, Map<string, Fault>>()
    const recurring = new Set<{ incident: Incident }>()
    for (const fault of faults) {
      const key = fault.isWeak ? `${fault.kind}/weak` : fault.kind
      const known = this.incidents.get(`${key} ${fault.path}`)
      if (known === undefined) getOrCreate(fresh, key, () => new Map()).set(fault.path, fault)
      else recurring.add(known)
    }
    for (const known of recurring) {
      known.incident = { ...known.incident, at, count: (known.incident.count ?? 1) + 1 }
      this.context.report(known.incident)
    }
    for (const [key, byPath] of fresh) {
      const [first, ...others] = byPath.values()
      if (first === undefined) continue
      const known = { incident: { ...this.describe(first, others, at), onset: at, key, at } }
      for (const path of byPath.keys()) this.incidents.set(`${key} ${path}`, known)
      this.context.report(known.incident)
    }
  }

  private describe(first: Fault, others: readonly Fault[], at: Operation): Omit<Incident, 'onset' | 'at'> {
    const faults = [first, ...others]
    const nameOf = (fault: Fault): string => excerpt(fault.path, PATH_CHARACTERS)
    const node = at.kind === 'tool' ? at.toolName : (at.kind === 'agent' && at.agentName) || at.name
    const shown = faults.slice(0, FIELDS_IN_MESSAGE)
    const more = faults.length > shown.length ? `, and ${faults.length - shown.length} more` : ''
    const told =
      first.kind === 'missing_fields'
        ? `${plural(faults.length, 'field')} vanished: ${shown.map(nameOf).join(', ')}`
        : shown.map((fault) => `${nameOf(fault)} ${fault.what}`).join('; ')
    return {
      kind: first.kind,
      severity: first.isWeak ? 'info' : 'warning',
      confidence: first.isWeak ? WEAK_CONFIDENCE : CONFIDENCE[first.kind],
      subject: nameOf(first),
      message: `In the state after ${named(node)}, ${told}${more}.`,
      advice: ADVICE[first.kind](named(node), allNamed(faults.map(nameOf))),
      evidence: evidenceOf('changed_fields', {
        fields: faults.slice(0, FIELDS_IN_EVIDENCE).map((fault) => ({ field: nameOf(fault), ...fault.evidence })),
        node: excerpt(node, PATH_CHARACTERS),
        previous_span_id: this.last?.operation.spanId ?? null,
      }),
    }
  }
}
