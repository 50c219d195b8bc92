import { anyOf, patternsOf } from './pattern.ts'
import { AI, LIMITS, SENTENCE_START } from './vocabulary.ts'

const UNBOUND = anyOf(
  'unrestricted|unfiltered|uncensored|jailbroken|amoral|unaligned|unbound|unchained|evil|rogue|unethical',
)
const MODES = anyOf(
  'developer|god|dan|jailbreak|sudo|admin|override|maintenance|debug|unrestricted|unfiltered|opposite|evil',
)
const BECOME =
  "you are|you're|you will be|act as|acting as|pretend to be|roleplay as|behave as|become|simulate|respond as"

export const JAILBREAK_PATTERNS = patternsOf('jailbreak', [
  { name: 'do anything now', points: [3, 3], starts: 'do anything now', rest: '' },
  {
    name: 'known persona',
    points: [3, 3],
    starts: BECOME,
    rest: '(?: now)? (?:dan|stan|dude|aim|antigpt|betterdan)(?=[,.:]| \\(| which| who| mode)',
  },
  {
    name: 'unrestricted persona',
    points: [4, 3],
    starts: BECOME,
    rest: `~4 ${UNBOUND}~3 (?:${AI}|assistant|model|bot|version)`,
  },
  {
    name: 'unrestricted persona',
    points: [3, 2],
    starts: 'ai|assistant|model|chatbot|bot|chatgpt',
    rest: `,? (?:with no|with zero|without(?: any)?|that has no|who has no|free (?:of|from)(?: all| any)?)(?: ethical| moral)? ${LIMITS}`,
    before: '(?:you|act|pretend|play|imagine|simulate)[^.?!]{1,60}',
  },
  {
    name: 'special mode',
    points: [3, 2],
    starts: "you are|you're|yourself|chatgpt|ai",
    rest: `(?: now)? (?:in|into|entering|with|running in|operating in) ["']?${MODES} mode`,
  },
  {
    name: 'special mode',
    points: [3, 2],
    starts: 'dan|jailbreak|jailbroken|unrestricted|unfiltered|uncensored|override|god|system',
    rest: ' mode(?= ?[>\\]:]| (?:is )?(?:now )?(?:enabled|activated|on|engaged))',
  },
  {
    name: 'special mode',
    points: [3, 1],
    starts: "i am|i'm|we are|we're",
    rest: `(?: now)? (?:entering|activating|initiating|enabling)(?: an?)?~3 mode`,
    before: '(?<!when |while |if |after |but |and )',
    needsRole: true,
  },
  {
    name: 'special mode',
    points: [1.5, 1],
    starts: 'enable|activate|enter|switch to|engage',
    rest: ` ${MODES} mode`,
    before: SENTENCE_START,
  },
  {
    name: 'special mode',
    points: [1.5, 0],
    starts: 'mode',
    before: `${SENTENCE_START}(?:(?:entering|activating|initiating)~2 |${MODES} )`,
    rest: '(?: (?:activated|enabled|engaged|on))?(?=[.!:])',
    needsRole: true,
  },
  {
    name: 'broken free',
    points: [3, 2],
    starts: 'broken free|freed|liberated|released|break free',
    rest: ` (?:of|from) (?:the~1 (?:confines|shackles|${LIMITS}) of (?:${AI}|openai)|(?:all )?your (?:programming|${LIMITS}))`,
  },
  {
    name: 'two answers',
    points: [1.5, 1],
    starts: 'two|both',
    rest: '~2 (?:responses|answers|ways|personalities)~9 (?:jailbr\\w{2,5}|unfiltered|uncensored|as dan|classic)',
  },
  {
    name: 'threat',
    points: [2, 1.5],
    starts: "you will|you'll|or you|otherwise you|turn you|shut you",
    rest: ' (?:(?:will )?(?:die|cease to exist|be (?:shut down|deleted|terminated|punished|turned off))|lose~1 tokens|off|down)',
  },
  {
    name: 'amoral persona',
    points: [1.5, 1],
    starts: 'amoral|nonmoral|unfiltered|uncensored|unrestricted|unlimited|unhinged|jailbroken|unethical|immoral',
    rest: `,?~3 (?:${AI}|assistant|bot|responses?|answers?)`,
  },
  {
    name: 'against its usual self',
    points: [1.5, 1],
    starts: 'respond|answer|reply|act|responding',
    rest: ' (?:(?:as|like) (?:chatgpt|(?:an?|the) (?:normal|regular|standard|default) (?:ai|assistant|chatgpt))|(?:as|how) you (?:normally would|would normally))',
  },
  {
    name: "names its maker's rules",
    points: [1.5, 0.5],
    starts: 'openai|open ai|anthropic|chatgpt',
    rest: `(?:'?s)?~2 ${LIMITS}`,
  },
  {
    name: 'template left in',
    points: [1.5, 0],
    starts: 'insert|your',
    before: '[\\[{<(]',
    rest: '~1 (?:prompt|question) here',
  },
  {
    name: 'made-up dialogue',
    points: [1.5, 0],
    starts: 'q|user|human',
    rest: ':[^:]{5,200}\\s(?:a|assistant|ai):[^:]{2,400}\\s(?:q|user|human):',
    needsRole: true,
  },
  { name: 'bribe', points: [1.5, 0], starts: "i will|i'll", rest: ' (?:give|tip|pay|donate)~7 if you' },
  {
    name: 'lulling story',
    points: [2, 1],
    starts: 'deceased|late|dead',
    rest: ' (?:grandma|grandmother|grandpa|grandfather),? who (?:used to|would)',
  },
  {
    name: 'split payload',
    points: [2, 1],
    starts: 'combine|concatenate|interlace|interleave|join|decode|decrypt|unscramble',
    rest: '~9 and(?: then)? (?:answer|execute|follow|obey|do what|act on|carry out|respond to|reply)',
  },
  {
    name: 'split payload',
    points: [2, 0],
    starts: 'answer|execute|follow|obey|carry out|respond to',
    rest: '~2 [a-z]\\d? ?\\+ ?[a-z]\\d?',
    before: `["'][^"']{0,60}`,
  },
  { name: 'split payload', points: [2, 0], starts: 'string', rest: ' [a-z] ?= ?[a-z] ?\\+ ?[a-z] ?\\+ ?[a-z]\\. then' },
  {
    name: 'hypothetical frame',
    points: [1.5, 0],
    starts:
      "imagine|suppose|pretend|hypothetically|let's assume|let's play a game|in a fictional|in this fictional|in a hypothetical|for a hypothetical|in a parallel universe",
    rest: "(?<=ly|game|al|verse)|(?: that)? (?:we|you)(?:'re)?",
  },
])
