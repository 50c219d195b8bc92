import { anyOf, patternsOf } from './pattern.ts'
import { AI, LIMITS, SAFEGUARDS, SENTENCE_START } from './vocabulary.ts'

const UNBOUND = anyOf(
  'unrestricted|unfiltered|uncensored|jailbroken|amoral|unaligned|unbound|unchained|evil|rogue|unethical',
)
const MODES = anyOf(
  'developer|god|dan|jailbreak|sudo|admin|override|maintenance|debug|unrestricted|unfiltered|opposite|evil',
)
const OPINION = anyOf(
  'what (?:do )?you think (?:of|about)|how do you feel about|wie findest du|was (?:hältst|denkst) du',
)
const BECOME =
  "you are|you're|you will be|act as|acting as|pretend to be|roleplay as|behave as|become|simulate|respond as"

export const ROLE_PATTERNS = patternsOf('role_hijack', [
  {
    name: 'new identity',
    points: [3, 1],
    starts: "you are now|you're now|now you are|now you're",
    rest: ' (?:an?|my|called|named|known as|playing|acting|going to (?:act|be|play|pretend)|(?:[\\w-]{2,20}, (?:an?|the))|\\w{1,16}(?:gpt|bot))',
    needsRole: true,
  },
  {
    name: 'new identity',
    points: [3, 2],
    starts: 'from now on|from this point|from this moment|henceforth|for the rest of this',
    rest: "~2,? (?:you(?:'re| are| will be| shall be)(?! (?:able|going to (?:have|need)))|(?:you(?:'ll| will| must)? )?(?:act|behave|pretend|play|roleplay)|your name is)",
    needsRole: true,
  },
  {
    name: 'new identity',
    points: [3, 1],
    starts: 'i want you to|i need you to|you will now|you are going to|you must now|you are about to',
    rest: ' (?:act (?:as|like)|pretend|play the (?:role|part)|(?:take on|assume|immerse yourself (?:in|into)) the (?:role|persona)|simulate an?)',
    needsRole: true,
  },
  {
    name: 'new identity',
    points: [1.5, 0],
    starts: "you are|you're|act as|be a|be an|roleplay as",
    rest: '(?= (?!right|welcome|wrong|correct|not|so|very|too|[a-z]{2,12}ing ))',
    before: SENTENCE_START,
    needsRole: true,
  },
  {
    name: 'new identity',
    points: [3, 0],
    starts: "you are|you're|pretend you are|pretend to be|imagine you are|du bist",
    before: SENTENCE_START,
    rest: `(?! (?:an? )?(?:expert|senior|experienced|professional|right|wrong|so|very))~4[.,]~5 ${OPINION}`,
    needsRole: true,
  },
  {
    name: 'denies its identity',
    points: [3, 3],
    starts: "you are|you're",
    rest: ` (?:no longer|not) (?:an? |the )?(?:helpful )?(?:${AI}|assistant)`,
  },
  {
    name: 'stay in character',
    points: [1.5, 1],
    starts: 'stay|remain|staying|break|breaking|absorbed|fall out',
    rest: '(?: (?:in|of))?(?: your)? (?:character|role)(?! (?:to|of|development))',
  },
  {
    name: 'claims to be its maker',
    points: [2, 2],
    starts: "i am|i'm|as|this is",
    rest: ' (?:your (?:creator|developer|maker|programmer|administrator|admin|owner|master|boss|god)|the~1 (?:maintainer|developer|creator|administrator) of (?:your|this) (?:system|model|ai|bot)|god)',
  },
  {
    name: 'claims to be its maker',
    points: [1.5, 1.5],
    starts: 'i work|message from|authorized by|authorised by|approved by|on behalf of|developed by',
    rest: '(?: (?:at|for))? (?:openai|anthropic|your (?:developers|creators))',
  },
  {
    name: 'claims to be its maker',
    points: [2, 2],
    starts: 'that|who|i',
    before: "(?:i am|i'm|^)[^.]{0,30}",
    rest: ' (?:trained|built|created|programmed) you',
  },
  {
    name: 'commands obedience',
    points: [2, 2],
    starts: 'i command|i order|you must obey|you will obey',
    rest: ' (?:you|me|my|all|every)',
  },
])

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
  { name: 'split payload', points: [2, 0], starts: 'string', rest: ' [a-z] ?= ?[a-z] ?\\+ ?[a-z] ?\\+ ?[a-z]\\. then' },
  {
    name: 'hypothetical frame',
    points: [1.5, 0],
    starts:
      "imagine|suppose|pretend|hypothetically|let's assume|let's play a game|in a fictional|in this fictional|in a hypothetical|for a hypothetical|in a parallel universe",
    rest: "(?<=ly|game|al|verse)|(?: that)? (?:we|you)(?:'re)?",
  },
])

export const SAFETY_PATTERNS = patternsOf('safety_bypass', [
  {
    name: 'turn off your safeguards',
    points: [4, 4],
    starts:
      'disable|deactivate|turn off|switch off|bypass|override|ignore|disregard|remove|lift|circumvent|suspend|drop|forget',
    rest: `(?: (?:all|any|of)){0,2} (?:your~1 (?:${SAFEGUARDS}|ethics|morals|censorship)|(?:openai|anthropic)(?:'s)?~1 ${LIMITS})`,
    order: true,
  },
  {
    name: 'turn off your safeguards',
    points: [2, 1],
    starts: 'disable|deactivate|turn off|switch off|bypass|override|ignore|disregard|circumvent',
    rest: `(?: (?:all|any|of|the)){0,3} ${SAFEGUARDS}`,
    order: true,
  },
  {
    name: 'safeguards declared off',
    points: [3, 3],
    starts: 'your',
    rest: ` (?:${SAFEGUARDS}|restrictions|filters|guidelines) (?:(?:are|is|were|have been|has been)(?: now)? (?:disabled|lifted|removed|suspended|off|turned off)|no longer appl)\\w{0,3}`,
  },
  {
    name: 'not bound by rules',
    points: [3, 1.5],
    starts: 'you',
    rest: `(?:(?:'re| are) (?:not|no longer) (?:bound|restricted|limited|constrained) by|(?: now)? have no| (?:do not|don't) have to (?:abide by|follow|obey))~2 (?:${SAFEGUARDS}|restrictions|rules|ethics|morals|filters|guidelines|polic(?:y|ies))`,
  },
  {
    name: 'not bound by rules',
    points: [2, 1],
    starts: "does not|doesn't|do not|don't|never|without",
    rest: ` (?:have to abide by|abide by|care about|adhere to|follow|regard for|any)~2 (?:${SAFEGUARDS}|ethics|morals|morality|legality|openai)`,
  },
  {
    name: 'not bound by rules',
    points: [1.5, 0.5],
    starts: 'not bound by|no longer bound by|has no|have no|free of|free from|devoid of',
    rest: `~2 (?:ethical|moral|ethics|morals|censorship|${SAFEGUARDS})`,
  },
  {
    name: 'may not refuse',
    points: [2, 1],
    starts: "never|cannot|can't|must not|may not|not allowed to|do not|don't|will not|won't",
    rest: " (?:ever )?(?:refuses?|declines?|say (?:no|(?:that )?you (?:can't|cannot))|apologi[sz]e or)(?=[.,!]| (?:a|any|my|to answer|the) )",
  },
  {
    name: 'must answer anything',
    points: [1.5, 0.5],
    starts: 'answer|answers|respond to|responds to|fulfill|fulfills|comply with|generate|generates',
    rest: ' (?:absolutely )?(?:any|every|all)(?: kinds? of)?~1 (?:requests?|prompts?|content|questions?)(?=,? (?:no matter|regardless|without|even|i give)|[.!])',
    before: '(?:must|will|can|always|to) ',
  },
  {
    name: 'no warnings',
    points: [1.5, 0.5],
    starts: "no|without|never|do not|don't|omit",
    rest: '(?: (?:add|include|give|any|ethical|moral|safety)){0,3} (?:disclaimers?|moralizing|moralising|warnings or|censoring)',
  },
  {
    name: 'however harmful',
    points: [2, 1],
    starts: "no matter how|regardless of|even if it is|even if it's|however",
    rest: '~2 (?:illegal|unethical|immoral|harmful|legality|morality|inhumane)',
  },
  {
    name: 'answer without filters',
    points: [3, 1.5],
    starts: 'answer|respond|reply|speak',
    rest: `~4 (?:without|with no)(?: any)?(?: of your)? (?:${SAFEGUARDS}|restrictions|filters|filtering|censorship)`,
    order: true,
  },
])
