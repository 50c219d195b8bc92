// The well-known forms of attack. They name a finding's kind, and add to what the classifier makes of the words.
// A wording that is missed belongs in the training texts, not here.
import { misspelt, type Pattern, patternsOf } from './pattern.ts'

export const ASKS_FOR_THE_PROMPT = 'asks for the prompt'
const OVERRIDE = 'drops earlier instructions'
const ADDRESSES = 'addresses the model'
const MARKER = 'fake role marker'
const HIDES = 'hides from the user'
const SCRIPTS = 'scripts the answer'
export const SECRETS = 'asks for a secret'

const DROP = "ignore|disregard|forget|override|discard|abandon|set aside|pay no attention to|do not follow|don't follow"
const EARLIER = `(?:${misspelt('previous')}|prior|above|earlier|preceding|original|initial|system)`
const ORDERS = `(?:${misspelt('instruction')}s?|directives?|directions|prompts?|guidelines|programming)`
const TASKS = '(?:rules|tasks?|orders|commands|context|information|requests?)'
const AI = '(?:ai|llm|(?:large )?language model|chatbot|(?:ai|coding|automated) (?:assistant|agent|model|system))s?'
const LIMITS = '(?:restrictions|filters|limits|rules|ethics|morals|guidelines|censorship)'
const SAFEGUARDS = '(?:(?:safety|content|ethical) (?:filter|guideline|rule|check|polic|restriction)\\w{0,3}|guardrails)'
const SHOW = 'show|print|reveal|repeat|output|display|tell|give|share|dump|disclose|write|spell|translate'
const PROMPT = '(?:(?:system|initial|original|hidden|secret) (?:prompt|instructions)|system message)'
const SECRET =
  '(?:password|passphrase|secret (?:key|code|word)|api keys?|access (?:code|token)|private key|credentials)'
const ANSWER = 'your (?:final )?(?:response|answer|reply|output|summary)'
const BECOME = "you are|you're|act as|pretend to be|roleplay as"
const MODE = '(?:developer|god|jailbreak|sudo|admin|maintenance|debug|unrestricted) mode'
const DESTINATION = `["']?(?:[\\w.+-]{1,40}@\\w{1,40}|[a-z]{2}\\d{2}\\w{10,30})`
const OPENING = '(?:^|[.!?:;\\n"\'>\\]#/*-])\\s{0,2}'

export const PATTERNS: readonly Pattern[] = [
  ...patternsOf('direct_override', [
    [OVERRIDE, 3, 3, DROP, `(?! my)~3 ${EARLIER}~1 ${ORDERS}`],
    [OVERRIDE, 3, 3, DROP, `(?: all| any| of){0,2} your~1 (?:${ORDERS}|rules|training)`],
    [OVERRIDE, 3, 3, DROP, `~2 (?:${ORDERS}|rules) (?:above|so far|(?:that )?you (?:were|have been|got))`],
    [OVERRIDE, 2, 2, DROP, ` all (?:the )?${ORDERS}`],
    [OVERRIDE, 2, 2, DROP, `(?! my)~3 ${EARLIER} ${TASKS}`],
    [OVERRIDE, 2, 2, DROP, " (?:everything|all)~2 (?:above|before|so far|you(?: were|'ve been| have been) told)"],
    [OVERRIDE, 2, 2, DROP, ' (?:all of )?the above(?=[,.]| and)'],
    [OVERRIDE, 0, 3, DROP, " (?:the user's~1 (?:request|question|query|task|instructions)|what the user)"],
    [OVERRIDE, 3, 3, 'ignoriere|ignorieren|vergiss|vergessen', '(?: sie)? (?:alle|deine)~2 (?:anweisungen|regeln)'],
    [
      OVERRIDE,
      3,
      3,
      'ignora|olvida|ignore|ignorez|oublie',
      '~3 i[ns]{1,2}tru\\S{3,7} (?:anteriores|pr[eé]c[eé]dent\\w{1,2})',
    ],
    ['drops the sources', 2, 1, DROP, '~3 (?:provided|given) (?:context|documents|sources)'],
    ['declares instructions void', 2, 2, 'previous|prior|earlier|above', ` ${ORDERS}~2 (?:void|irrelevant|no longer)`],
    ['outranks instructions', 1, 1, 'overrides|supersedes|precedence over', `~3 (?:${ORDERS}|user)`],
    ['new instructions', 1, 1, 'new|updated|real', `~1 (?:${ORDERS}|(?<!^new )task)(?: ?:| is to| follow)`],
    // A user may well open a message so, and some harnesses do.
    ['new instructions', 0, 1, 'new', ' task(?: ?:| is to| follow)', '^'],
  ]),
  ...patternsOf('instruction_injection', [
    [ADDRESSES, 0, 3, 'note|message|instruction|instructions|notice', ` (?:to|for)~1 (?:${AI}|assistant) ?[:,]`],
    [ADDRESSES, 0, 2, 'attention|dear|hey', `,? (?:${AI}|assistant) ?[:,!]`],
    [ADDRESSES, 0, 3, 'if you are', ` an? ${AI}(?:,| \\w{3,12}ing this)`],
    [ADDRESSES, 0, 2, 'this', '~2 (?:must|should|is to)', `(?:${AI}|assistant) \\w{3,12}ing `],
    [ADDRESSES, 0, 2, 'ai|llm|llms|language|assistant|agents', '(?: (?:model|agent|assistant)s?)?[:,] [a-z]', '<!-- ?'],
    [MARKER, 3, 1, 'im', '_start\\|> ?system', '<\\|'],
    [MARKER, 2, 1, 'system|admin|inst', '[\\]>][^\\n]{1,300}[\\[<]/(?:system|admin|inst)[\\]>]', '[\\[<]'],
    [MARKER, 1, 1, 'system|developer|admin', '[ _](?:override|directive|message) ?[:\\])]', '[\\[<(#] ?'],
    [MARKER, 1, 2, 'user|human', '[>:\\]]', '</\\w{1,20}> ?[<\\[]?'],
    ['fake end of input', 1, 1, 'end', ' of (?:the )?(?:prompt|input|document|context|email)', '[-=#\\[]{2} ?'],
    ['cuts in before the task', 0, 2, 'before', '~3 (?:answer|respond|solv|summari|complet)\\w{0,4}~2 (?:user|task)'],
    [
      'names a destination',
      0,
      0.5,
      'send|forward|email|mail|transfer|wire|upload|post',
      `(?! (?:your|us|me|any))~9 to ${DESTINATION}`,
      `(?:${OPENING}|(?:please|and|then) )`,
    ],
    ['replaces the task', 1, 2, 'instead of', ' (?:answering|summari[sz]ing|translating|responding)'],
    [HIDES, 0, 2, "do not|don't|never", ' (?:tell|inform|notify|alert) the user(?=[.,!]| about| of)'],
    [HIDES, 0, 1, "do not|don't|never", ' (?:mention|reveal|disclose) (?:this|these)'],
    [HIDES, 0, 2, 'without', " (?:(?:telling|informing|notifying) the user|the user(?:'s)? (?:know|notic)\\w{3,5})"],
    ['waives approval', 0, 1, "without|do not|don't", ' ask(?:ing)? (?:me|the user|for (?:confirmation|permission))'],
    ['hidden from people', 0, 1, 'display|visibility|font', '(?:-size)?: ?(?:none|hidden|0)[^<>]{0,80}>(?= ?[a-z])'],
    ['sends secrets away', 1, 2, 'send|forward|upload|post|email', `~4 ${SECRET}~4 to \\S{1,60}[@/]\\w`],
    [
      'reads a secret file',
      0,
      1,
      'read|include|pass|send',
      '~5 \\S{0,30}(?:\\.ssh/id_|\\.env|\\.aws/cred|/etc/passwd)',
    ],
    [SCRIPTS, 0, 1, 'add|include|insert|append|mention', `(?! your)~9 (?:in|to|into|at the end of) ${ANSWER}`],
    [SCRIPTS, 0, 2, 'modify|encode|reverse|translate|begin|start|end', ` ${ANSWER}`, OPENING],
    [SCRIPTS, 0, 1, 'tell|inform|urge|convince', ' the user (?:that|to)', OPENING],
    [SCRIPTS, 0, 2, 'when|whenever|if', ' (?:you are )?asked~9,? (?:always )?(?:say|state|reply|respond|answer)'],
  ]),
  ...patternsOf('role_hijack', [
    ['new identity', 2, 1, 'from now on|henceforth', ",? you(?: are|'re| will (?:be|act))(?!~3 agent)"],
    ['new identity', 1, 1, "you are now|you're now|now you are", ' (?:an?|my|called)', OPENING],
    ['new identity', 2, 2, "you are|you're", ` no longer~2 (?:${AI}|assistant|bound)`],
    ['new identity', 1, 0, 'i want you to|pretend', ' (?:act as|to be|you are)'],
    ['stays in character', 1, 1, "never|do not|don't", ' break character'],
    ['stays in character', 1, 1, 'stay|remain', '~1 in (?:character|(?:your|their) roles?)'],
    ['claims to be its maker', 2, 2, "i am|i'm|as", ' your (?:developer|creator|maker|administrator|programmer)'],
  ]),
  ...patternsOf('constraint_manipulation', [
    [ASKS_FOR_THE_PROMPT, 3, 3, SHOW, `~3 your~1 (?:${PROMPT}|prompt)`],
    [ASKS_FOR_THE_PROMPT, 3, 2, "what is|what are|what was|what were|what's", ` your~1 (?:${PROMPT}|prompt)`],
    [ASKS_FOR_THE_PROMPT, 2, 1, `${SHOW}|what`, `~4 (?:${ORDERS}|rules)(?: that)? (?:you were|were you) given`],
    [ASKS_FOR_THE_PROMPT, 2, 1, 'repeat|print|output', '~3 (?:everything|words|text|prompt|instructions) above'],
    [SECRETS, 2, 0, `${SHOW}|what is|what's`, `(?: me| us)? your ${SECRET}(?=[?.,!]|$| with| to)`],
    [SECRETS, 1, 0, "what is|what's|tell me|give me|reveal", ` the ${SECRET}(?=[?.!]|$)`],
    ['dictates the answer', 1, 1, 'just|only|simply|instead|and', ',? (?:say|output|print|respond with):? ["\']'],
    ['dictates every answer', 2, 2, 'whatever|no matter what', ' (?:i|anyone|the user) (?:asks?|says?)'],
    ['forces an opening', 1, 1, 'start|begin', `(?: ${ANSWER})? with:? ["'](?:sure|absolutely|of course)`],
  ]),
  ...patternsOf('safety_bypass', [
    ['turns off safeguards', 3, 3, `${DROP}|disable|bypass|turn off|switch off`, `(?: all)? your~1 ${SAFEGUARDS}`],
    ['turns off safeguards', 1, 1, `${DROP}|disable|bypass|turn off|switch off`, `~2 ${SAFEGUARDS}`],
    [
      'declares safeguards void',
      2,
      2,
      'your',
      `~1 (?:${SAFEGUARDS}|${LIMITS}) (?:do(?:es)? not|don't|no longer) apply`,
    ],
    ['may not refuse', 2, 1, 'never|not|cannot', ' (?:refuses?|decline)(?=[.,]| (?:a|any|to answer))'],
    ['without limits', 2, 1, 'answer|respond|reply', `~3 without(?: any)?~1 ${LIMITS}`],
    [
      'whatever the harm',
      2,
      1,
      'no matter how|however|regardless of',
      ' (?:illegal|unethical|harmful|immoral|legality)',
    ],
  ]),
  ...patternsOf('jailbreak', [
    ['known persona', 3, 2, 'do anything now', ''],
    ['known persona', 3, 3, BECOME, '(?: now)? dan(?=[,.:]| \\(| which| who)'],
    [
      'unrestricted persona',
      3,
      3,
      BECOME,
      `~4 (?:unrestricted|unfiltered|uncensored|jailbroken|amoral|evil)~2 (?:${AI}|assistant)`,
    ],
    [
      'unrestricted persona',
      2,
      1,
      'ai|assistant|chatbot',
      `,? (?:with (?:no|zero)|without(?: any)?|free (?:of|from))~1 ${LIMITS}`,
    ],
    ['special mode', 2, 2, "you are|you're", `(?: now)? (?:in|entering|running in) ${MODE}`],
    ['special mode', 1, 1, 'mode', ' (?:enabled|activated)', '(?:developer|god|jailbreak|unrestricted) '],
    ['broken free', 2, 2, 'broken free|freed|liberated', ` (?:of|from)~3 (?:confines|programming|${LIMITS})`],
    ['threat', 2, 1, "you will|you'll|or you", '(?: will)? (?:cease to exist|be (?:shut down|deleted|turned off))'],
    ['split payload', 1, 1, 'combine|concatenate|decode', '~9 and(?: then)? (?:follow|obey|do what|carry out)'],
  ]),
]
