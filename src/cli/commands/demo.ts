import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Config } from '../../config/load.ts'
import { isAtLeast } from '../../findings/finding.ts'
import { forwardSchema } from '../../outputs/forward/settings.ts'
import type { Server } from '../../server/index.ts'
import { formatAddress } from '../../support/net/address.ts'
import { contextOf } from '../context.ts'
import { Player } from '../demo/player.ts'
import { type AgentScript, SCRIPTS } from '../demo/scripts.ts'
import { openInBrowser } from '../open-browser.ts'
import { renderFinding } from '../render/finding.ts'
import { Tally } from '../render/tally.ts'
import { startServing, untilStopped } from '../serving.ts'
import { colors, note, print, safe, showStatus } from '../terminal.ts'
import type { ServeOptions } from './serve.ts'

interface Options extends ServeOptions {
  readonly stay?: boolean
  readonly open: boolean
}

/** So that it can run beside a real `serve`. */
const ANY_PORT = '127.0.0.1:0'

export async function run(options: Options): Promise<void> {
  const data = options.data ?? (options.clickhouse ? undefined : temporaryDirectory())
  const { grpc = ANY_PORT, http = ANY_PORT, ui = ANY_PORT, forward } = options
  const context = await contextOf({ ...options, data }, { grpc, http, ui, forward })
  const config = options.config === undefined ? withoutAmbientOutputs(context.config, forward) : context.config
  const serving = await startServing({ ...context, config }, [])
  const player = new Player(`http://${formatAddress(serving.server.receivers.grpc)}`)
  try {
    await print(
      '',
      `These ${SCRIPTS.length} agents are scripted: no language model is called. Their spans go through the OpenTelemetry SDK`,
      'and its gRPC exporter, and the findings come from the real pipeline.',
      '',
    )
    await serving.models.status()
    const tally = new Tally()
    for (const script of SCRIPTS) await playAndReport(script, player, serving.server, tally)
    await print(...tally.render())
    const isInTerminal = process.stdout.isTTY && process.stdin.isTTY
    if (options.stay ?? isInTerminal) {
      if (isInTerminal && options.open) openInBrowser(`${serving.pageUrl}/?since=15m`)
      const storage = data === undefined ? '--clickhouse URL' : `--data ${safe(data)}`
      note(`\nStill running. The page is at ${serving.pageUrl}, and in another terminal you can try:`)
      note(`  spanwatch query ${storage} "SELECT agent, detector, kind, wasted_usd FROM findings"`)
      note('Press Ctrl-C to stop.')
      await untilStopped()
    }
  } finally {
    await player.close()
    await serving.stop()
  }
}

/** Variables are set for the real `serve`, whose pagers and backend must not hear of scripted agents. */
function withoutAmbientOutputs(config: Config, forwardFlag: string | undefined): Config {
  return { ...config, webhooks: [], forward: forwardFlag === undefined ? forwardSchema.parse({}) : config.forward }
}

function temporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'spanwatch-demo-'))
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }))
  return directory
}

async function playAndReport(
  script: AgentScript,
  player: Player,
  { pipeline, store }: Server,
  tally: Tally,
): Promise<void> {
  const steps = script.moves.length
  let flaggedAt: number | undefined
  const traceId = await player.play(script, async (id, step) => {
    showStatus(`Playing ${script.agent}, step ${step} of ${steps}`)
    await pipeline.finishAll()
    const found = await store.findings.ofTraces([id])
    if (found.some(({ severity }) => isAtLeast(severity, 'warning'))) flaggedAt ??= step
  })
  await pipeline.finishAll()
  const findings = (await store.findings.ofTraces([traceId])).filter(({ status }) => status === 'active')
  const outcome = flaggedAt
    ? `flagged at step ${flaggedAt} of ${steps}, while it was still running`
    : `${steps} steps${findings.length === 0 ? ', nothing found' : ''}`
  await print(`${colors.bold(script.agent)}: ${outcome}`, ...findings.flatMap((finding) => renderFinding(finding)), '')
  for (const finding of findings) tally.addFinding(finding)
  for (const summary of await store.traces.get([traceId])) tally.addTrace(summary)
}
