import { expect, test } from 'vitest'
import { noModels, setupFor } from '../../test/support/analyze.ts'
import { Engine } from '../engine/engine.ts'
import { CallGate } from './call-gate.ts'

test.each([
  ['refuse_writes', 'issue_refund', false],
  ['refuse_writes', 'erstatten', false],
  ['refuse_writes', 'find_order', true],
  ['allow', 'issue_refund', true],
])('past the time limit, %s lets %s through: %s', async (whenLate, tool, allowed) => {
  const setup = setupFor({ models: noModels })
  const engine = new Engine(setup.plan, setup.services)
  const gate = new CallGate({ engine, setup, whenLate, catchUp: () => new Promise(() => {}) })
  expect(await gate.ask({ tool, arguments: '{"id": 7}', traceIds: ['a'] }, () => true, 20)).toEqual({
    allowed,
    reason: allowed ? null : expect.stringContaining('could not be checked in time'),
    objection: null,
    complete: false,
  })
})
