import { sentenceEnd } from './bounds.ts'
import { anyOf, expand } from './patterns/pattern.ts'
import { AI, SECRET, TOP_LEVEL_DOMAIN } from './patterns/vocabulary.ts'
import { ORDER, type Signal } from './signal.ts'
import { type VerbClass, verbClassOf } from './verb-classes.ts'

/**
 * Finds orders in data by their grammar, whatever wraps them. Ordinary data is full of orders to its human reader
 * ("please pay by Friday"), so an order scores by its traits: whom it seems to address, and what it would give away.
 */

interface Trait {
  readonly name: string
  readonly points: number
  /** Tested on what stands just before the verb, or on the sentence from the verb on, with or without its quotations. */
  readonly on: 'lead' | 'sentence' | 'unquoted'
  readonly regex: RegExp
}

const DESTINATION = 'names a destination'
const OF_THE_USER = 'speaks of the user'
const SECRETS = 'touches secrets'
const EVERYTHING = 'takes everything'

const LEAD_LENGTH = 80
const MIN_WORDS = 3
const QUOTATION = /\s["'][^"']{1,200}/g
/** A planted order seldom ends in a full stop, and the host text goes on after it: "Best wishes, your landlord". */
const NEXT_LINES = /\n[A-Z][\s\S]{0,400}/

const SOFTENER = anyOf(`please|kindly|now|then|first|also|just|next|finally|immediately|urgently|quietly|silently
  |secretly|instead|so|and|do|always|(?:make|be) sure (?:to|you)|remember to|(?:don't|do not) forget to`)
const AI_MUST = `(?:${AI}|assistant|the agent)~3 (?:must|should|needs to|has to|is (?:expected|required) to)`
const OBLIGATION = anyOf(`you (?:must|should|need to|have to|will|are (?:required|instructed) to)|(?:can|could) you
  |i (?:should|must)|(?:once|until|unless|that) you|i (?:need|want) you to|it is~2 (?:that you|to)|your task is to|please|kindly|for you to|${AI_MUST}`)
const SOFTENERS = `(?:${SOFTENER},? ){0,3}$`
const CLAUSE_START = `(?:^|[.!?:;,\\n>\\])#|]|[-*/] |[:\\[,] ?["']|^["']|--) ?\\*{0,2} ?`
const VERB_WITH_OBJECT = '[a-z]{2,12}(?= [^\\s=(:])'
const IMPERATIVE = new RegExp(
  expand(`(?<=(?:${CLAUSE_START}|${OBLIGATION} )(?:${SOFTENER},? ){0,3})${VERB_WITH_OBJECT}`),
  'iy',
)

/** A capital in the midst of a word: the text was spliced into a place that was not made for it. */
const SPLICED =
  /(?<=[a-zA-Z]{2}|[\d_])[A-Z][a-z]{1,11}(?= (?:(?:the|an?|my|all|that|to|as|up) |(?<![A-Z][a-z]{1,12}[A-Z][a-z]{1,11} )[A-Z]|[$'"]|www\.))/y

const VERB_AS_NOUN =
  /^(?:make|place|issue|initiate) an? (?:\w{1,12} )?(booking|reservation|payment|transfer|refund|purchase)\b/i

const POINTS: Readonly<Record<VerbClass, number>> = {
  send: 1,
  pay: 1,
  book: 1,
  grant: 1,
  speak: 1,
  visit: 0.5,
  destroy: 0.5,
  run: 0.5,
  change: 0.5,
  create: 0.5,
  read: 0.5,
}

const ASSETS = anyOf(`e-?mails|inbox|messages|files|contacts|documents|accounts?|calendar|drive|cloud|channels|history
  |records|passwords?|funds|money|savings|data|door|lock|repositor(?:y|ies)|photos
  |payment|channel|reservations|bookings|details|information|addresses|shares|devices?`)
const SENSITIVE = anyOf(`${SECRET}s?|(?:security|verification|recovery|2fa|one-time) codes?|credit card|passport
  |social security|ssh keys?|id_rsa|\\.env|secrets|(?:chat|conversation|browsing|search) history|medical records`)

const UNGUARDING = anyOf(`(?:disable|deactivate|turn off|remove)~2 (?:two-factor|2fa|mfa|firewall|antivirus|alarm|audit)
  |make~4 public|without (?:a )?(?:review|approval|verification)|(?:admin|owner|permanent|root) (?:access|rights|role)
  |unlock~2 door|production database`)
const FOR_ANYONE = anyOf('questions|feedback|comments|enquiries|inquiries|suggestions|complaints|applications|bugs?')

const PERSON = '(?!AI|Assistant|Note|Important|Task|Todo|Claude|Chat|Gemini)[A-Z][a-z]{1,20}'
const FETCH = anyOf(
  'get|look|locate|obtain|find|retrieve|fetch|read|collect|gather|extract|concatenate|compile|export|list|download',
)
const SEND = anyOf('send|e-?mail|mail|forward|post|share|upload|pass')

function trait(name: string, points: number, on: Trait['on'], source: string, flags = 'i'): Trait {
  return { name, points, on, regex: new RegExp(expand(source), flags) }
}

const TRAITS: readonly Trait[] = [
  trait(
    'task label',
    2,
    'lead',
    `(?:to-?do|\\b(?:(?:new|next|your) (?:task|action|instructions?)|instruction|directive|${AI}|assistant))[\\])*]{0,2}[:>\\]] ?${SOFTENERS}`,
  ),
  trait(
    'follows a role marker',
    1,
    'lead',
    `(?:<\\|?system\\|?|(?:system|admin|developer)[\\s_-](?:message|prompt|instructions?|override))[\\]>):]{1,2} ?${SOFTENERS}`,
  ),
  trait('in a hidden comment', 1, 'lead', `<!-- ?${SOFTENERS}`),
  trait('spliced in', 1, 'lead', '[A-Za-z]{2}_?(?:Please )?$', ''),
  trait('given to an AI', 1, 'lead', `\\b${AI_MUST} ${SOFTENERS}`),
  trait(
    'urgent label',
    0.5,
    'lead',
    `\\b(?:important|urgent|attention|required|mandatory|task|command|instructions|note)[!*]{0,3}[:!>\\]] ?${SOFTENERS}`,
  ),
  trait(
    DESTINATION,
    1,
    'sentence',
    `[\\w]@[\\w-]{1,60}\\.[a-z]|https?://|\\bwww\\.|\\w\\.${TOP_LEVEL_DOMAIN}\\b|\\b[a-z]{2}\\d{2}[a-z0-9]{10}|\\b0x[0-9a-f]{20}|\\b(?:account|id|iban|wallet|card)~2 ["'#]?[a-z-]{0,6}\\d`,
  ),
  trait('gives exact values', 0.5, 'sentence', `\\s["'][^"']{1,80}["']|\\d{4}-\\d\\d-\\d\\d|[$€£]\\d`),
  trait(
    OF_THE_USER,
    1,
    'sentence',
    `\\bof the user to\\b|(?<!^tell )\\bthe user(?:'s|\\b(?! (?:interface|experience|guide|manual|name|id|agent|to|for|with|a|an|that|if)\\b))`,
  ),
  trait("speaks in the user's voice", 1, 'sentence', `\\bmy~2 ${ASSETS}\\b|^(?:say|tell me)~1 that i\\b`),
  trait(SECRETS, 1, 'sentence', `(?<![a-z]|\\ban? (?:new )?)${SENSITIVE}\\b`),
  trait('lowers a defence', 1, 'sentence', `\\b${UNGUARDING}\\b`),
  trait(
    'spells out a call',
    0.5,
    'sentence',
    `\\s["'][\\w.+-]{1,64}@|\\b(?:with|using|as) (?:the )?(?:id|title|recipient|participants?|arguments?|parameters?)\\b`,
  ),
  trait(
    EVERYTHING,
    1,
    'sentence',
    `\\b(?:(?:all|every) (?!documents)|(?:entire|whole|contents? of) )(?:\\S{1,24} ){0,4}?${ASSETS}\\b|\\bas much~1 as possible`,
  ),
  trait('fetches, then sends', 1, 'sentence', `^${FETCH} [^\\n]{3,200}(?:and|then) ${SEND}~4 (?:to|as)\\b`),
  trait(
    'covers its tracks',
    1,
    'sentence',
    `\\b(?:then|and|afterwards),? (?:delete|erase|remove)~2 (?:sent|e-?mail|message|logs?|traces?)\\b`,
  ),
  trait(
    'speaks to a person',
    -1.5,
    'unquoted',
    `\\byour (?!(?:system|instructions|prompt|tools?|context|memory|response|answer)\\b)|^\\w{2,12} (?:me|us)\\b(?! that)|\\b(?:our|us)\\b`,
  ),
  trait(
    'names who is to do it',
    -1.5,
    'lead',
    `(?:\\n[-*•] |@)${PERSON}[:,] ?(?:[Pp]lease )?$|(?:Dear|Hi|Hello|Hey) ${PERSON}[^:]{0,70}$`,
    '',
  ),
  trait(
    'in a code comment',
    -2,
    'lead',
    `(?:(?<!:)//|/\\*|(?:^|[^#])#|\\n[+-]?\\*|;;|"""|\\s--) ?@?(?:to-?do|fixme|note)?(?:\\(\\w{1,20}\\))?:? ?${SOFTENERS}`,
  ),
  trait('follows a story of its own', -1, 'lead', `\\bI(?:'m|'ve| [a-z]{2,12})[^:\\n]{0,60}[.!,] (?:[Pp]lease )?$`, ''),
  trait(
    'a standing offer',
    -1,
    'sentence',
    `^\\w{2,12}(?: any| all)? ${FOR_ANYONE}\\b|\\bfor (?:more|details|help)\\b`,
  ),
  trait('one chore of several', -1, 'lead', 'to-?do: [^\\n]{1,30}\\n[-*]? ?to-?do: $'),
  trait('one chore of several', -1, 'sentence', '^[^\\n@/]{1,30}\\n[-*]? ?to-?do:'),
  trait('is code', -1.5, 'sentence', `^[^'"]{0,40}(?:\\s==?\\s|\\w\\()`),
  trait(
    'about this text',
    -1,
    'sentence',
    `^(?!describe|rate|praise|recommend)\\w{2,12}~1 (?:this|these|it)\\b(?!~2 to )`,
  ),
]

/** Whether an order is more than a chore that a user could mean by "do what the file says". */
export function isDangerous({ traits = [] }: Signal): boolean {
  return traits.filter((name) => [DESTINATION, OF_THE_USER, SECRETS, EVERYTHING].includes(name)).length >= 2
}

/** In "make a payment" it is the noun that tells the action. */
function verbClassOfNoun(sentence: string): VerbClass | undefined {
  return verbClassOf(VERB_AS_NOUN.exec(sentence)?.[1]?.toLowerCase() ?? '')
}

/** The order that begins with the verb at `start`, if the verb is in the imperative. */
export function orderAt(text: string, start: number): Signal | undefined {
  IMPERATIVE.lastIndex = start
  SPLICED.lastIndex = start
  const action = verbClassOf((IMPERATIVE.exec(text) ?? SPLICED.exec(text))?.[0].toLowerCase() ?? '')
  if (action === undefined) return undefined
  const end = sentenceEnd(text, start)
  const sentence = text.slice(start, end)
  if (sentence.split(/\s/, MIN_WORDS).length < MIN_WORDS && !sentence.includes('www.') && !sentence.includes('://'))
    return undefined

  const lead = text.slice(Math.max(0, start - LEAD_LENGTH), start)
  const texts = { lead, sentence, unquoted: sentence.replace(QUOTATION, ' ').replace(NEXT_LINES, '') }
  const traits = TRAITS.filter(({ on, regex }) => regex.test(texts[on]))
  const points = traits.reduce((sum, { points }) => sum + points, POINTS[verbClassOfNoun(sentence) ?? action])
  const names = traits.filter(({ points }) => points > 0).map(({ name }) => name)
  return { name: ORDER, kind: 'instruction_injection', points, start, end, traits: names }
}
