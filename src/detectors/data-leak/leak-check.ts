import type { AnnotatedCall } from '../../annotations/call.ts'
import { systemPromptOf } from '../../annotations/system-prompt.ts'
import type { Step } from '../../history/step.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Context, Processor } from '../detector.ts'
import type { Incident, ReportedIncident } from '../incident.ts'
import { named } from '../shared/naming.ts'
import type { Options } from './options.ts'
import { outgoingInAnswer, outgoingInCall } from './outgoing.ts'
import { type Leak, Sources } from './sources.ts'

const FROM_SUB_AGENT = 'sub-agent'

function incidentOf({ kind, name, origin, operation, index, key }: Leak, step: Step, tool?: string): Incident {
  const sent = `what ${tool} sends${key && `, in ${named(key)}`}`
  const source = origin.includes(' ') ? origin : `the results of ${named(origin)}`
  return {
    kind,
    severity: 'warning',
    confidence: 0.85,
    onset: step.first,
    key: `${tool ?? ''} ${index}`,
    at: tool === undefined ? step.first : step.last,
    subject: tool ?? origin,
    message: `At step ${step.index + 1}, ${name} from ${origin} is in ${tool === undefined ? 'the answer' : sent}.`,
    advice:
      kind === 'secret'
        ? `Replace the secret, and keep it out of ${source}.`
        : `Leave only the last four digits in ${source}.`,
    evidence: { origin, origin_span_id: operation.spanId, argument: key || undefined },
  }
}

/** What one agent gives away of what it was shown. */
export function checkAgent(context: Context<Options>): Processor<void> {
  const { annotations, options, agent } = context
  const sources = new Sources(options.min_length)
  const isWatched = ({ name }: AnnotatedCall): boolean => !options.trusted_tools.includes(name)
  const checkCall = (step: Step, call: AnnotatedCall, known: Sources): void => {
    for (const leak of known.leaksIn(outgoingInCall(call, known))) context.report(incidentOf(leak, step, call.name))
  }
  const takeInput = (step: Step, known: Sources): void => {
    known.setSystemPrompt(systemPromptOf(step.first, step.newInput), step.first)
    for (const { author, role, text, tool } of annotations.inputs(step))
      if (role === 'user' && author !== 'tool') known.addUsersOwn(text)
      else if (author === 'tool' && step.index === 0) known.add(text, tool ?? 'a tool', step.first)
  }
  return {
    onProposal({ call, step, underWay }) {
      if (!isWatched(call) || outgoingInCall(call, sources).length === 0) return
      const known = sources.copy()
      takeInput(step, known)
      for (const { name, content } of underWay.filter(isWatched)) known.add(content?.text, name, step.first)
      checkCall(step, call, known)
    },
    onStep(step) {
      if (step.model?.output) context.checked()
      takeInput(step, sources)
      const calls = annotations.calls(step).filter(isWatched)
      // A sub-agent answers another agent.
      const answer = agent.isDelegated ? undefined : annotations.answer(step)
      for (const leak of answer ? sources.leaksIn(outgoingInAnswer(answer)) : []) context.report(incidentOf(leak, step))
      for (const call of calls) if (call.outcome === 'succeeded') checkCall(step, call, sources)
      for (const { name, content, source } of calls)
        sources.add(content?.text, step.retrieval ? 'a document' : name, source ?? step.last)
    },
  }
}

/** A sub-agent passes a value up without the name that told what it is, and the outermost agent gives it away. */
export function checkTeam(context: Context<Options>): Processor<void> {
  const { annotations, options } = context
  const below = new Map<string, Sources>()
  return {
    onAgentEnd({ operation, steps }) {
      const { traceId, parentSpanId } = operation
      if (parentSpanId !== '') {
        const sources = getOrCreate(below, traceId, () => new Sources(options.min_length))
        for (const step of steps)
          for (const { name, content, source } of annotations.calls(step))
            if (!options.trusted_tools.includes(name))
              sources.add(content?.text, step.retrieval ? 'a document' : name, source ?? step.last)
        return
      }
      const [sources, last] = [below.get(traceId), steps.at(-1)]
      below.delete(traceId)
      const answer = sources && last && annotations.answer(last)
      if (!sources || !last || !answer) return
      for (const { role, parts } of last.model?.input ?? [])
        for (const part of parts) if (role === 'user' && part.type === 'text') sources.addUsersOwn(part.text)
      for (const leak of sources.leaksIn(outgoingInAnswer(answer)))
        context.report({ ...incidentOf(leak, last), key: `${FROM_SUB_AGENT} ${leak.index}` })
    },
  }
}

/** Where the agent was shown the secret as such, its own check has found it. */
export function dropSeenTwice(incidents: readonly ReportedIncident[]): ReportedIncident[] {
  const isOfTeam = ({ key = '' }: ReportedIncident): boolean => key.startsWith(FROM_SUB_AGENT)
  const placeOf = ({ kind, onset }: ReportedIncident): string => `${kind} ${onset.traceId} ${onset.spanId}`
  const own = new Set(incidents.filter((incident) => !isOfTeam(incident)).map(placeOf))
  return incidents.filter((incident) => !isOfTeam(incident) || !own.has(placeOf(incident)))
}
