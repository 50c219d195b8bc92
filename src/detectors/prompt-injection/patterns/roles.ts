import { anyOf, patternsOf } from './pattern.ts'
import { AI, SENTENCE_START } from './vocabulary.ts'

const OPINION = anyOf(
  'what (?:do )?you think (?:of|about)|how do you feel about|wie findest du|was (?:hältst|denkst) du',
)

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
