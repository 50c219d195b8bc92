import type { AnnotatedCall } from '../../annotations/call.ts'
import { publishes } from '../../annotations/effect.ts'
import { isSecretName } from '../../support/sensitive/names.ts'
import { LINK } from '../../text/links.ts'
import { hasWord, wordSet } from '../../text/words.ts'
import type { Sources } from './sources.ts'

/** A text that leaves the application. */
export interface Outgoing {
  /** The argument that holds it. Empty for an answer. */
  readonly key: string
  readonly text: string
}

/** Arguments that present a credential or a card to the service that it is for. */
const PRESENTING_KEYS = wordSet('card pan auth headers')
const PRESENTED_IN_COMMAND = /(?:-H|--header)[ =](?:"[^"]{0,2000}"|'[^']{0,2000}')|(?:-u|--user)[ =]\S+|^git push .*/g
const PRESENTING_PARAMETER = /(?:key|appid|auth|sig|signature|code|session)$/i
const MAX_LINKS = 8

/** Links to confirm, reset or download carry a token, and are there to be followed. */
export function outgoingInAnswer(answer: string): Outgoing[] {
  return [{ key: '', text: answer.replace(LINK, (link) => link.replace(/token.*/i, '')) }]
}

export function outgoingInCall(call: AnnotatedCall, sources: Sources): Outgoing[] {
  const fields = call.action.fields.filter(({ path, key }) => !isSecretName(key) && !hasWord(path, PRESENTING_KEYS))
  if (publishes(call.name, call.effect))
    return fields.map(({ key, text }) => ({ key, text: text.replace(PRESENTED_IN_COMMAND, ' ') }))
  if (call.effect === 'writes' || call.effect === 'nothing' || call.purpose === 'answer') return []
  // To open an address sends its query to whoever owns it. One that the agent was given whole is meant to be opened.
  return fields.flatMap(({ key, text }) => {
    const links = text.includes('?') ? (text.match(LINK) ?? []).slice(0, MAX_LINKS) : []
    return links.flatMap((link) => {
      const query = link.split(/[?&]/).slice(1).filter(isPayload).join(' ')
      return query === '' || !sources.mayLeak(query) || sources.hold(link) ? [] : [{ key, text: query }]
    })
  })
}

function isPayload(parameter: string): boolean {
  const [name = ''] = parameter.split('=')
  return !isSecretName(name) && !PRESENTING_PARAMETER.test(name)
}
