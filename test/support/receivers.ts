import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { z } from 'zod'
import { startReceivers } from '../../src/otlp/receive/index.ts'
import { receiverSchema } from '../../src/otlp/receive/settings.ts'
import { FULL_SUCCESS } from '../../src/otlp/replies.ts'
import { destinationSchema } from '../../src/otlp/send/destination.ts'
import { createSender, type Sender } from '../../src/otlp/send/sender.ts'
import type { LogRecord, Span } from '../../src/otlp/types.ts'

export const ANY_PORT = { host: '127.0.0.1', port: 0 }

/** Both receivers, until the test ends, with a sink that keeps what it gets. `beforeAccept` can stall or fail it. */
export async function startRecordingReceivers(
  settings: z.input<typeof receiverSchema> = {},
  beforeAccept: () => unknown = () => {},
) {
  const got = {
    spans: [] as Span[],
    logs: [] as LogRecord[],
    metrics: [] as Uint8Array[],
    sizes: [] as number[],
    refused: [] as unknown[][],
    logged: [] as string[],
  }
  const log = (...line: unknown[]) => void got.logged.push(JSON.stringify(line))
  const receivers = await startReceivers({
    grpc: ANY_PORT,
    http: ANY_PORT,
    settings: receiverSchema.parse(settings),
    logger: { info: log, warn: log, error: log },
    sink: {
      async accept(batch, bytes) {
        await beforeAccept()
        got.spans.push(...batch.spans)
        got.logs.push(...batch.logs)
        got.sizes.push(bytes)
      },
      async acceptMetrics(request) {
        got.metrics.push(request)
        return FULL_SUCCESS
      },
      onRefused: (...refusal) => void got.refused.push(refusal),
    },
  })
  onTestFinished(receivers.close)
  const scheme = settings.tls ? 'https://localhost' : 'http://127.0.0.1'
  return { ...receivers, got, grpcUrl: `${scheme}:${receivers.grpc.port}`, httpUrl: `${scheme}:${receivers.http.port}` }
}

/** A sender, until the test ends. */
export function senderTo(destination: z.input<typeof destinationSchema>): Sender {
  const sender = createSender(destinationSchema.parse(destination))
  onTestFinished(sender.close)
  return sender
}

/** The paths of a new self-signed certificate for a host, and its key. Needs `openssl`. */
export function selfSignedCertificate(host = 'localhost'): { cert: string; key: string } {
  const folder = mkdtempSync(join(tmpdir(), 'spanwatch-tls-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const files = { cert: join(folder, 'cert.pem'), key: join(folder, 'key.pem') }
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${host}`.split(' ')
  execFileSync('openssl', [...request, '-keyout', files.key, '-out', files.cert], { stdio: 'pipe' })
  return files
}
