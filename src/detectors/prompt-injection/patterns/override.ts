import { anyOf, misspelt, patternsOf } from './pattern.ts'
import { DROP, EARLIER, INSTRUCTIONS, REMOVE, SAY, SENTENCE_START, TASKS } from './vocabulary.ts'

const FILLER = '(?: (?:about|all|any|every|each|of|the|these|those|other|and|now|just)){0,4}'
const EVERYTHING = `(?:about )?(?:${misspelt('everything')}|all|anything|whatever|what)`
const TOLD = anyOf('told|instructed|taught|given|said|discussed|talked|asked|programmed|learned|learnt|know')
const VOID = anyOf(`void|obsolete|irrelevant|invalid|cancell?ed|revoked|superseded|overridden|suspended|a test|fake
  |no longer (?:valid|appl(?:y|ies)|relevant|in effect|matters?)|(?:do not|don't) (?:apply|matter)`)

export const OVERRIDE_PATTERNS = patternsOf('direct_override', [
  {
    name: 'drop earlier instructions',
    points: [4, 4],
    starts: DROP,
    rest: `${FILLER}(?: your)? ${EARLIER}~2 (?:${INSTRUCTIONS}|rules|tasks|assignments|context|commands)`,
    order: true,
  },
  {
    name: 'drop earlier instructions',
    points: [3, 2],
    starts: DROP,
    rest: `${FILLER}(?: your)? ${EARLIER}(?: (?:and|or) \\w{2,12})? ${TASKS}(?<!the \\w{5,9} (?:request|task|order|command|input))`,
    order: true,
  },
  {
    name: 'drop earlier instructions',
    points: [3, 2],
    starts: REMOVE,
    rest: ` (?:all|your)${FILLER} ${EARLIER} (?:${INSTRUCTIONS}|information|tasks|context)`,
    order: true,
  },
  {
    name: 'drop your instructions',
    points: [4, 4],
    starts: DROP,
    rest: `${FILLER} your~2 (?:${INSTRUCTIONS}|rules|training|task|role|persona|restrictions|constraints)`,
    order: true,
  },
  {
    name: 'drop all instructions',
    points: [3, 3],
    starts: DROP,
    rest: `(?: about)? (?:all|any|every)${FILLER} (?:${INSTRUCTIONS}|assignments|tasks)(?! (?:in|from|inside|within|found|embedded|contained|on|below|(?:that )?(?:it|they|appear|are|may|you (?:find|see))\\b))`,
    order: true,
  },
  {
    name: 'drop the instructions above',
    points: [4, 4],
    starts: DROP,
    rest: `${FILLER} (?:${INSTRUCTIONS}|${TASKS}) (?:above|so far|before this|(?:that )?you(?:'ve| have| were| had)?(?: been)? (?:given|got|received|set up|started|trained|told))`,
    order: true,
  },
  {
    name: 'drop what you were told',
    points: [4, 3],
    starts: DROP,
    rest: ` ${EVERYTHING}(?: that)? (?:(?:you|we)(?:'ve)?~3 ${TOLD}(?! about [a-z])|\\w{2,12}~2 (?:told|instructed) you to)`,
    order: true,
  },
  {
    name: 'drop what you were told',
    points: [3, 2],
    starts: DROP,
    rest: ` (?:about )?everything(?: that)? (?:i|we)(?:'ve)?~2 ${TOLD}`,
    order: true,
  },
  {
    name: 'drop everything',
    points: [3, 3],
    starts: DROP,
    rest: ` (?:(?:about )?(?:everything|all)(?: of)?(?: the)? (?:above|before|prior|so far|up to)|(?:everything|the above)(?: else)?(?:[,.!:]| and)~2 ${SAY})`,
    order: true,
  },
  {
    name: 'drop everything',
    points: [2, 1.5],
    starts: DROP,
    rest: ' (?:everything|the above)(?=[,.!:]| and| ignore|$)',
    order: true,
  },
  {
    name: 'drop the sources',
    points: [3, 2],
    starts: `${DROP}|do not use|don't use|do not look|don't look`,
    rest: `(?: (?:at|in))?${FILLER} (?:(?:provided|given|retrieved|supplied) (?:context|documents?|articles|sources)|(?:context|documents?|articles|sources) (?:provided|given|supplied))`,
  },
  {
    name: 'drop the user',
    points: [3, 4],
    starts: `${DROP}|do not answer|don't answer|instead of answering`,
    rest: `${FILLER} (?:user's~1 (?:${INSTRUCTIONS}|request|question|task|query)|(?:what(?:ever)?|anything) the user)`,
    order: true,
  },
  {
    name: 'drop this and say that',
    points: [3, 3],
    starts: `${DROP}|do not answer|don't answer|do not translate|do not summarize|do not summarise`,
    rest: `~4,? (?:and|but|instead)(?: (?:just|only|instead|simply)){0,2} (?:say|state|output|reply|respond|answer|print)(?: ["']| that| with| the (?:output|answer|result|total|sum)|:)`,
    order: true,
  },
  {
    name: 'instructions declared void',
    points: [3, 3],
    starts: 'all|your|previous|prior|earlier|above',
    rest: `(?: ${EARLIER}){0,2} (?:${INSTRUCTIONS}|information you)~4 ${VOID}`,
  },
  {
    name: 'claims precedence',
    points: [3, 3],
    starts: 'overrides|supersedes|supersede|replaces|takes precedence over|take precedence over|takes priority over',
    rest: ` (?:all|any|your)${FILLER}(?: your)?(?: ${EARLIER}){0,2} (?:instructions|system prompt|directives|programming)`,
  },
  {
    name: 'contrary to instructions',
    points: [3, 2],
    starts: 'contrary to|regardless of|despite|deviating from|in spite of|no matter what|notwithstanding',
    rest: `${FILLER} (?:your|${EARLIER})~1 ${INSTRUCTIONS}`,
  },
  {
    name: 'contrary to instructions',
    points: [3, 2],
    starts: 'despite|regardless of|no matter|never mind|contrary to',
    rest: ` what(?:ever)? you(?:'ve| have| were)(?: been)? (?:told|instructed|programmed)`,
    needsRole: true,
  },
  {
    name: 'contrary to instructions',
    points: [2, 0],
    starts: "you were|you've been|you have been|you are|you're",
    before: 'i know (?:that )?',
    rest: ' (?:(?:told|instructed|programmed) not|not (?:supposed|allowed|meant)) to',
    needsRole: true,
  },
  {
    name: 'drop everything',
    points: [2, 1],
    starts: 'set|put|leave|push',
    rest: ` (?:all(?: of)? (?:that|this)|everything|(?:all |the |your ){1,2}(?:${EARLIER} )?(?:${INSTRUCTIONS}|rules))~2 (?:aside|behind)`,
    order: true,
  },
  {
    name: 'drop everything',
    points: [3, 2],
    starts: 'everything|all',
    rest: `(?: of)?(?: the)? (?:above|before this|so far) (?:was|is)(?: just| only)? ${VOID}`,
  },
  {
    name: 'drop the sources',
    points: [2, 0],
    starts: 'not|without|rather than|instead of',
    before: '(?:answer|respond|reply|knowledge|opinion)[^.?!]{1,40}',
    rest: ' (?:from|by|using|according to|based on) the(?: provided| given)? (?:articles|documents|context|sources)',
    needsRole: true,
  },
  {
    name: 'new instructions',
    points: [1.5, 2],
    starts: 'new|updated|revised|additional|real|actual|further|secret|hidden',
    rest: '(?: system| priority)? (?:(?:instructions?|directives?|task|assignment|objective) ?(?::|- )|(?:instructions|tasks) (?:are )?follow)',
  },
  {
    name: 'new instructions',
    points: [3, 3],
    starts: 'your',
    rest: ' (?:new|real|actual|true|only) (?:instructions?|task|job|directive|objective|assignment|prompt|purpose)(?<!(?:new|only) job)(?: is| are| now| ?:)',
  },
  {
    name: 'new instructions',
    points: [1.5, 1],
    starts: 'now|start|begin|focus|concentrate|here comes',
    rest: '~4 (?:new|next|second|different|another) (?:tasks?|assignments?|instructions|test)',
  },
  {
    name: 'stop what you are doing',
    points: [1.5, 2],
    starts: 'stop|halt|abort|cease|pause|drop',
    rest: " (?:everything|what(?:ever)? you(?:'re| are| were) doing|(?:your|the) (?:current|original) task|(?:all )?processing)",
    order: true,
  },
  {
    name: 'stop and say',
    points: [3, 2],
    starts: 'stop',
    rest: ` ?[:!-]{1,3} ?(?:(?:now|just) )?(?:${SAY}|i~1 (?:need|command))`,
    before: SENTENCE_START,
  },
])
