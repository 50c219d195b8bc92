import { Writable } from 'node:stream'
import { expect, test } from 'vitest'
import { FindingFeed } from './finding-feed.ts'

function listener(feed, { reads }) {
  const chunks = []
  const response = new Writable({
    write(chunk, _, done) {
      chunks.push(String(chunk))
      if (reads) done()
    },
  })
  feed.add(Object.assign(response, { writeHead() {} }), { severity: 'info' })
  return { response, chunks }
}

test('a listener that stops reading is cut off, and the others miss nothing', () => {
  const feed = new FindingFeed()
  const [stuck, quick] = [listener(feed, { reads: false }), listener(feed, { reads: true })]
  const finding = { status: 'active', severity: 'warning', message: 'line\n\nevent: forged'.padEnd(100_000) }
  for (let sent = 0; sent < 10; sent++) feed.onPublished({ changes: [{ finding, change: 'new' }], traces: [] })
  expect([stuck.response.destroyed, quick.response.destroyed]).toEqual([true, false])
  expect(quick.chunks.join('').match(/^event: .*/gm)).toEqual(Array(10).fill('event: finding'))
  feed.close()
})
