import { expect, test } from 'vitest'
import { announcementFor } from './announce.ts'

const listenerOf = (...heard) => ({ severity: 'warning', hasHeard: (id) => heard.includes(id) })
const finding = { id: 'c', status: 'active', severity: 'warning', superseded_by: null }
const forerunners = [
  { id: 'b', superseded_by: 'c' },
  { id: 'a', superseded_by: 'b' },
]

test('an incident is announced unless it is mild, muted or known', () => {
  const change = { finding, change: 'new' }
  expect(announcementFor(listenerOf(), change, forerunners)).toBe(finding)
  expect(announcementFor(listenerOf(), { ...change, finding: { ...finding, severity: 'info' } }, [])).toBeUndefined()
  expect(announcementFor(listenerOf(), { ...change, muted: true }, [])).toBeUndefined()
  expect(announcementFor(listenerOf('c'), change, [])).toBeUndefined()
  expect(announcementFor(listenerOf('a'), change, forerunners)).toBeUndefined()
})

test('a retraction goes to those who heard of the incident, under the id that they know', () => {
  const change = { finding: { ...finding, status: 'retracted', severity: 'info' }, change: 'retracted', muted: true }
  expect(announcementFor(listenerOf(), change, forerunners)).toBeUndefined()
  expect(announcementFor(listenerOf('a'), change, forerunners)).toMatchObject({ id: 'a', status: 'retracted' })
})
