import { expect, test } from 'vitest'
import { Waitlist } from './waitlist.ts'

test("a service's trace does not wait behind another's flood", () => {
  const waitlist = new Waitlist()
  const add = (traceId, service) => waitlist.add({ parcel: { traceId }, service })
  for (let at = 0; at < 20; at++) add(`flood ${at}`, 'batch')
  add('late', 'shop')
  expect(waitlist.take(4).map(({ parcel }) => parcel.traceId)).toEqual(['flood 0', 'late', 'flood 1', 'flood 2'])
})
