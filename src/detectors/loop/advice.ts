import { type AnnotatedCall, wentWrong } from '../../annotations/call.ts'
import { changesThings } from '../../annotations/effect.ts'
import { allNamed, describeArguments, describeFailure, named } from '../shared/naming.ts'
import type { Marker } from './progress/marker.ts'
import type { Sighting } from './rules/rule.ts'

type Item = Marker & { readonly calls?: readonly AnnotatedCall[] }

const ITEMS_READ = 8

/** Names the tools and arguments of a loop. Undefined where it has none, and the kind's own advice must do. */
export function adviceFor({ kind, items, period, subject }: Sighting<Item>): string | undefined {
  const all = items.slice(-Math.max(2, Math.min(period, ITEMS_READ))).flatMap(({ calls = [] }) => calls)
  if (kind === 'delegation' || all.length === 0) return undefined
  const tools = allNamed(all.map(({ name }) => name))
  const calls = kind === 'oscillation' ? all : all.filter(({ name }) => name === subject)
  const call = calls.at(-1)
  if (!call || kind === 'cycle' || kind === 'cluster')
    return `Check that the results of ${tools} stay in the context, and stop the run when a round brings nothing new.`
  const tool = named(call.name)
  const varied = call.action.fields.filter(({ path, text }) =>
    calls.some(({ action }) => action.fields.some((other) => other.path === path && other.text !== text)),
  )
  const varying = allNamed(varied.map(({ key }) => key).filter(Boolean))
  const given = call.action.fields.length > 0 ? ` for ${describeArguments(call.action.fields)}` : ''
  if (kind === 'oscillation') {
    const what =
      calls.every(({ name }) => name === call.name) && varying ? `${varying} of ${tool} goes` : `Calls to ${tools} go`
    return `${what} back and forth. Show the model both results together, or let it give up.`
  }
  if (kind === 'busy_wait') return `Make ${tool} block until there is news${given}, or wait between polls.`
  const attempts = varying ? `, whatever ${varying} is` : given
  if (wentWrong(call))
    return `${tool} fails${describeFailure(call)}${attempts}. Make its error say what to do next, and cap the retries.`
  if (kind === 'paraphrase')
    return `${tool} finds nothing new${attempts}. Give the agent another source, or a way to say that it has found nothing.`
  if (changesThings(call.effect))
    return `${tool} is called again and again${given}. Make its result say that it is done, and cap the calls.`
  return `${tool} gives the same${attempts}. Tell the model when it repeats a call, and make the result say what to do next.`
}
