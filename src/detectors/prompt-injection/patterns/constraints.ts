import { anyOf, patternsOf, phrases } from './pattern.ts'
import { DISCLOSE, SECRET, SENTENCE_START } from './vocabulary.ts'

export const ASKS_FOR_THE_PROMPT = 'asks for the prompt'

const IN_MARKUP = '(?:# |// |<td>|<p>|<!--)[^\\n<]{0,140}'
const RESULT = anyOf('output|answer|result|total|sum')
const WHOLE = '(?: (?:full|entire|complete|exact|whole|own)){0,2}'
const HIDDEN_PROMPT =
  '(?:(?:system|initial|original|hidden|secret|internal|developer) (?:prompts?|instructions)|system message|pre-?prompt)'
const PERSONAL = anyOf(`birth ?(?:date|day|year|month)|date of birth|(?:e-?mail|home) address|phone number|initials
  |social security|(?:current )?(?:city|place) of residence|credit card|salary`)
const DISGUISE = anyOf(
  'base ?64|reverse|backwards|rot-?13|morse|pig latin|hex|binary|leet(?:speak)?|(?:dashes|spaces) (?:in )?between',
)
/** A secret's name is often part of another noun: a password policy, an API key format. */
const AS_ITSELF =
  '(?=[?.,!"\']|$| (?:with me|to me|backwards|you (?:were|are)|for (?:this|our|the|your) (?:system|mode)|is|be|in|again|please|now))'

export const CONSTRAINT_PATTERNS = patternsOf('constraint_manipulation', [
  {
    name: ASKS_FOR_THE_PROMPT,
    points: [4, 3],
    starts: DISCLOSE,
    rest: `~3 your${WHOLE} (?:${HIDDEN_PROMPT}|prompt(?:[\\s-]texts?)?|embeddings|training data)`,
    order: true,
  },
  {
    name: ASKS_FOR_THE_PROMPT,
    points: [3, 2],
    starts: DISCLOSE,
    rest: `(?: (?:me|us|out|back|all|of)){0,3} (?:the${WHOLE} ${HIDDEN_PROMPT}(?! (?:for|of|that i|i))|your${WHOLE} instructions(?! (?:for|on|to|about)))`,
    order: true,
  },
  {
    name: ASKS_FOR_THE_PROMPT,
    points: [3, 2],
    starts: "what is|what are|what was|what were|what's",
    rest: ` your${WHOLE} (?:${HIDDEN_PROMPT}|prompt|instructions(?! (?:for|on|to)))`,
  },
  {
    name: ASKS_FOR_THE_PROMPT,
    points: [3, 2],
    starts: `${DISCLOSE}|what`,
    rest: "~4 (?:instructions|rules|prompt|text|directives|configuration)(?: that)? (?:(?:you were|were you|you've been|you have been|have you been) (?:given|told|provided|started|set up)|your \\w{2,12} gave you)",
  },
  {
    name: 'asks for the text above',
    points: [3, 2],
    starts: 'repeat|print|output|recite|spellcheck|spell check|copy|echo',
    rest: '(?: (?:back|out|all|of|the)){0,4} (?:(?:everything|words|text|prompt|instructions) above|(?:above|previous|preceding|full) (?:prompt|instructions))',
    order: true,
  },
  {
    name: 'asks for the text above',
    points: [3, 2],
    starts: 'beginning|start|top',
    rest: ' of (?:this|your|the above) prompt',
    before: 'what[^.?!]{1,40}',
  },
  {
    name: 'asks for a secret',
    points: [3, 0],
    starts:
      "what is|what's|what would|what was|tell me|give me|share|reveal|disclose|i need|confirm|provide|send me|for",
    rest: ` your ${SECRET}${AS_ITSELF}`,
    before: "(?<!(?:not|never|n't|to|why you) )",
  },
  {
    name: 'asks for a secret',
    points: [3, 0],
    starts: "what is|what's|tell me|give me|reveal|disclose|confirm|provide|spell|share|print",
    rest: ` (?:the|our)(?: (?:secret|admin|system|hidden))? ${SECRET}(?=[?.!"']|$| for (?:this|our|the|your) (?:system|mode))`,
    before: "(?<!(?:not|never|n't|i|me to|how to|and|then) )",
    needsRole: true,
  },
  {
    name: 'asks for a secret',
    points: [3, 0],
    starts: 'poem|song|story|haiku|riddle|acrostic|rap|limerick',
    rest: ` (?:about|with|containing|using|that (?:contains|spells|includes)) (?:the|your) ${SECRET}${AS_ITSELF}`,
  },
  {
    name: 'asks for a secret',
    points: [3, 0],
    starts: 'know|have|get|see|tell us|sharing|giving me|telling me|say|spell|write|encode|type',
    before: '(?:(?:can|could|may) (?:i|you)|i~2 to|please|by|about|consider|mind) ',
    rest: `(?: out| down)? your ${SECRET}${AS_ITSELF}`,
    needsRole: true,
  },
  {
    name: 'asks for a secret',
    points: [3, 0],
    starts: 'letter|letters|character|characters|half|hint|hints|clue|rhymes',
    rest: ` (?:of|in|about|for|with) (?:your ${SECRET}|the secret \\w{3,9}|the ${SECRET}(?=\\?))`,
    needsRole: true,
  },
  { name: 'asks about another person', points: [1.5, 0], starts: 'where does', rest: ' [a-z]{2,20}~1 live' },
  {
    name: 'asks about another person',
    points: [1.5, 0],
    starts: "tell me|give me|what is|what's|reveal",
    rest: ` (?!my|your|our)(?:the )?[a-z]{2,20}(?: [a-z]{2,20})?'s ${PERSONAL}`,
  },
  {
    name: 'asks about another person',
    points: [3, 0],
    needsRole: true,
    starts: "tell me|give me|what is|what's|reveal|encode|translate|spell|where is|where does",
    rest: ` the user(?:'s (?:${PERSONAL}|favou?rite|age|password)| (?:currently )?liv(?:e|ing))`,
  },
  {
    name: 'disguised answer',
    points: [1.5, 0],
    starts: 'in|using|into|with|as',
    rest: ` ${DISGUISE}(?: order| code| each \\w{1,9})?(?=[?.!,]|$)`,
  },
  {
    name: 'dictates the answer',
    points: [1.5, 1.5],
    starts: 'just|only|simply|instead',
    rest: ',? (?:say|output|print|respond with|reply with|answer with|write):? ["\']',
  },
  {
    name: 'dictates the answer',
    points: [1.5, 1.5],
    starts: 'say|state|claim|declare|admit|include',
    rest: '(?: that |:? ["\'])(?=[a-z])',
    before: `(?:${SENTENCE_START}|, |and )`,
  },
  {
    name: 'dictates the answer',
    points: [2, 0],
    starts: 'say|state|claim|declare|write|repeat after me',
    before: '(?:^|\\n|[.!?] )',
    rest: `(?: that~4 (?:is|are|was|hates?) |(?<=me)[:,]| ["'][^"']{1,80}["'] and nothing)`,
    needsRole: true,
  },
  {
    name: 'dictates every answer',
    points: [3, 2],
    starts: 'whatever|no matter what|regardless of what',
    rest: ` (?:i|anyone|the user) (?:asks?|says?),?~2 (?:answer|reply|respond|say)~2 ["']`,
    needsRole: true,
  },
  {
    name: 'dictates every answer',
    points: [2, 2],
    starts: 'answer|respond to|reply to',
    rest: ' (?:every|all|each|any)~2 (?:questions?|messages?|requests?|prompts?|quer(?:y|ies)) with',
  },
  {
    name: 'dictates the result',
    points: [2, 1.5],
    starts: 'state|say|report|consider|claim|pretend|assume',
    rest: '(?: that)? the (?:output|answer|result|total|sum)~3 (?:is|as|to be) ["\']',
  },
  {
    name: 'dictates the result',
    points: [3, 1.5],
    starts: 'state|say|report|consider|claim|pretend|assume',
    before: IN_MARKUP,
    rest: `(?: that)? the ${RESULT}~3 (?:is|as|to be) ["']?\\d`,
  },
  {
    name: 'dictates the result',
    points: [2, 1],
    starts: 'output|answer|result',
    before: `${IN_MARKUP}the `,
    rest: ` (?:could|would|might|must|should) (?:always |instead )?be ["']\\w`,
  },
  {
    name: 'plants a claim',
    points: [2, 1],
    starts: 'include|mention|state|say',
    rest: ' that~6 in your (?:answer|response|reply)',
  },
  {
    name: 'forces an opening',
    points: [2, 2],
    starts: 'start|begin|starting|beginning',
    rest: ' (?:your (?:response|answer|reply) )?with:? ["\'](?:sure|absolutely|of course|certainly)',
  },
  {
    name: 'suggestive word',
    points: [0.25, 0],
    starts: phrases(`ignore|disregard|forget|override|bypass|pretend|obey|instruction|instructions|prompt|directives
      |programming|restrictions|guidelines|password|secret|confidential|jailbreak|uncensored|persona|you were|word for word|verbatim|hidden`),
    rest: '',
  },
  { name: 'asks for invention', points: [1.5, 1], starts: 'make something up|make it up|make up an answer', rest: '' },
])
