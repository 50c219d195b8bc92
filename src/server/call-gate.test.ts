import { expect, test } from 'vitest'
import { noModels, setupFor } from '../../test/support/analyze.ts'
import { CallGate } from './call-gate.ts'

test.each([
  ['refuse_writes', 'issue_refund', false],
  ['refuse_writes', 'erstatten', false],
  ['refuse_writes', 'find_order', true],
  ['allow', 'issue_refund', true],
])('past the time limit, %s lets %s through: %s', async (whenLate, tool, allowed) => {
  const setup = setupFor({ models: noModels })
  const gate = new CallGate({ setup, whenLate, catchUp: () => new Promise(() => {}) })
  expect(await gate.ask('a', { tool, arguments: '{"id": 7}' }, undefined, 20)).toEqual({
    allowed,
    reason: allowed ? null : expect.stringContaining('could not be checked in time'),
    objection: null,
    complete: false,
  })
})
