import type { IncomingMessage } from 'node:http'
import { z } from 'zod'
import { choiceOf, MAX_WAIT_MS } from '../../config/guardrail-settings.ts'
import type { Config } from '../../config/load.ts'
import type { Decision } from '../../engine/gate/gate.ts'
import type { CallGate } from '../../server/call-gate.ts'
import { MEGABYTE } from '../../support/bytes.ts'
import { messageOf } from '../../support/errors.ts'
import { asText } from '../../support/json/values.ts'
import { toNs } from '../../support/time.ts'
import { HttpError, parse, readJson } from '../http.ts'
import { spanId, time } from './queries.ts'

const MAX_NAME_LENGTH = 256
const MAX_DETECTORS = 200

const name = z.string().min(1).max(MAX_NAME_LENGTH)
const askBody = z.strictObject({
  tool: name,
  arguments: z.custom((value) => value !== undefined, "Give the call's arguments, or {} if it has none."),
  call_id: name.nullish(),
  agent_span_id: spanId.nullish(),
  time: time.nullable(),
  detectors: z.array(name).max(MAX_DETECTORS).nullish(),
  wait_ms: z.number().int().min(1).max(MAX_WAIT_MS).nullish(),
})

/** Whether the call in the request's body may run. */
export async function askAbout(
  traceId: string,
  request: IncomingMessage,
  gate: CallGate,
  { guardrail, plan }: Config,
): Promise<Decision> {
  const body = parse(askBody, await readJson(request, MEGABYTE))
  const given = asText(body.arguments ?? {})
  if (given === undefined) throw new HttpError(400, 'arguments: They are nested too deeply.')
  const agentSpanId = body.agent_span_id ?? undefined
  const question = {
    tool: body.tool,
    arguments: given,
    callId: body.call_id ?? undefined,
    above: agentSpanId ? [agentSpanId] : undefined,
    agentSpanId,
    timeNs: body.time ? toNs(Date.parse(body.time)) : undefined,
  }
  const refuseOn = body.detectors ?? guardrail.refuse_on
  try {
    choiceOf(refuseOn, plan.detectors, 'detectors')
  } catch (error) {
    throw new HttpError(400, messageOf(error))
  }
  return gate.ask(traceId, question, refuseOn, body.wait_ms ?? guardrail.wait_ms)
}
