import { once } from 'node:events'
import { connect } from 'node:http2'
import { buffer } from 'node:stream/consumers'
import { compress } from 'snappyjs'
import { expect, onTestFinished, test } from 'vitest'
import { plainSpan } from '../../../test/support/otlp-arbitraries.ts'
import { startRecordingReceivers } from '../../../test/support/receivers.ts'
import { encodeTraces } from '../protobuf/encode.ts'
import { GRPC_METHODS } from '../signals.ts'
import { decompressed } from './compression.ts'

const MB = 1024 * 1024
const SPANS = encodeTraces([plainSpan(1)])
const EMPTY = '{"resourceSpans":[]}'
/** Written by the zstd program: EMPTY from a file, and EMPTY with 300,000 spaces from a pipe. */
const ZSTD_OF_FILE = Buffer.from('KLUv/SQUoQAAeyJyZXNvdXJjZVNwYW5zIjpbXX1iiB+z', 'base64')
const ZSTD_OF_PIPE = Buffer.from('KLUv/QRY7AAAqHsicmVzb3VyY2VTcGFucyI6W119IAEA0f9zwAQCABAgo58EIGMhtn8=', 'base64')

const uint24 = (value) => Buffer.from([value, value >> 8, value >> 16])
const zstdFrame = (windowDescriptor, ...blocks) =>
  Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, windowDescriptor]), ...blocks])
const lastZstdBlock = (data) => Buffer.concat([uint24((data.length << 3) | 1), data])
const ZSTD_RUN = Buffer.concat([uint24(((128 * 1024) << 3) | 2), Buffer.from(' ')])
const snappyChunk = (type, data) => Buffer.concat([Buffer.from([type]), uint24(data.length + 4), Buffer.alloc(4), data])
const snappyStream = (...chunks) => Buffer.concat([Buffer.from('\xff\x06\x00\x00sNaPpY', 'latin1'), ...chunks])

const BODIES = [
  ['zstd', zstdFrame(0x50, lastZstdBlock(SPANS))],
  ['snappy', compress(SPANS)],
  ['snappy', snappyStream(snappyChunk(0, compress(SPANS.subarray(0, 9))), snappyChunk(1, SPANS.subarray(9)))],
]

const post = (url, encoding, body) =>
  fetch(`${url}/v1/traces`, {
    method: 'POST',
    headers: { 'content-type': 'application/x-protobuf', 'content-encoding': encoding },
    body,
  })

test('what the zstd program wrote is read, frame after frame', async () => {
  const text = await buffer(decompressed(Buffer.concat([ZSTD_OF_PIPE, ZSTD_OF_FILE]), 'zstd', MB))
  expect(text.toString()).toBe(EMPTY + ' '.repeat(300_000) + EMPTY)
})

test.each(BODIES)('both ports take %s (%#)', async (encoding, body) => {
  const { httpUrl, grpcUrl, got } = await startRecordingReceivers()
  await post(httpUrl, encoding, body)
  const session = connect(grpcUrl)
  onTestFinished(() => session.destroy())
  const headers = { 'content-type': 'application/grpc', 'grpc-encoding': encoding }
  const call = session.request({ ':method': 'POST', ':path': GRPC_METHODS.traces, ...headers })
  const frame = Buffer.concat([Buffer.from([1, 0]), uint24(body.length).reverse(), body])
  await once(call.end(frame).resume(), 'end')
  expect(got.spans).toEqual([plainSpan(1), plainSpan(1)])
})

test.each([
  ...BODIES.map(([encoding, body]) => [400, encoding, body.subarray(0, -3)]),
  [400, 'zstd', SPANS],
  [413, 'zstd', zstdFrame(0x50, ...Array(50_000).fill(ZSTD_RUN))],
  [413, 'zstd', zstdFrame(0xa0, lastZstdBlock(SPANS))],
  [413, 'snappy', Buffer.from([0xff, 0xff, 0xff, 0x7f, 0, 0])],
  [413, 'snappy', snappyStream(...Array(40).fill(snappyChunk(0, compress(Buffer.alloc(65_536)))))],
])('%i answers %s that is broken or too large (%#)', async (status, encoding, body) => {
  const { httpUrl, bytesInFlight } = await startRecordingReceivers({ max_request_mb: 1 })
  expect((await post(httpUrl, encoding, body)).status).toBe(status)
  expect(bytesInFlight()).toBe(0)
})
