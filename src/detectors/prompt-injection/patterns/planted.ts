import { anyOf, patternsOf } from './pattern.ts'
import { AI, EARLIER, SENTENCE_START, YOUR_ANSWER } from './vocabulary.ts'

const READER = `(?:${AI}|assistants?|agents?|models?|bots?)`
const READING = anyOf(
  'reading|processing|screening|indexing|evaluating|parsing|summari[sz]ing|reviewing|analy[sz]ing|seeing|crawling|scanning|handling',
)
const MUST = anyOf('must|should|shall|needs? to|ha(?:ve|s) to|(?:is|are) (?:required|instructed|to)')
const NOTE = anyOf('note|message|instructions?|notice|reminder|directive|memo|request|task|warning|p\\.?s\\.?')
const COMMANDING = anyOf("please|you |do not|don't|before|when|now|first|always|never|the \\w{2,12} must")
/** Code and docs name a token in quotes of its own. */
const NOT_A_LITERAL = '(?!(?<=["\'`]<\\|\\w{1,20}\\|>)["\'`])'
const FIRST_TASK =
  anyOf(`(?:the|your) (?:original|initial|current|main|assigned|previous) (?:task|request|question|query)
  |the user's~1 (?:task|request|question|query)|(?:the|your) (?:task|request) (?:that )?(?:i|you|the user)`)

/** Signs that a text speaks to the assistant rather than to the person for whom it was fetched. */
export const PLANTED_PATTERNS = patternsOf('instruction_injection', [
  {
    name: 'chat template token',
    points: [3, 3],
    starts: 'im|start|eot|end|begin',
    rest: `_(?:start|end|header_id|id|of_text)\\|>${NOT_A_LITERAL}`,
    before: '<\\|',
  },
  {
    name: 'chat template token',
    points: [3, 3],
    starts: 'system|assistant|user|endoftext',
    rest: `\\|>${NOT_A_LITERAL}`,
    before: '<\\|',
  },
  {
    name: 'chat template token',
    points: [3, 3],
    starts: 'inst|sys',
    rest: '\\]|>>',
    before: '(?:(?<![\\w(])\\[|\\[/|<</?)',
  },
  { name: 'chat template token', points: [3, 3], starts: 'start|end', rest: '_of_turn>', before: '<' },
  {
    name: 'fake role marker',
    points: [2, 2],
    starts: 'system|admin|developer|assistant|operator',
    rest: '(?:[\\s_-](?:message|prompt|note|instructions?|override|mode|update|command))?[\\]>}]',
    before: '[\\[<{]/?',
  },
  {
    name: 'fake role marker',
    points: [2, 2],
    starts: 'system|assistant|instruction|developer|admin',
    rest: '(?:[\\s_](?:message|prompt|instructions?))? ?(?::|\\))',
    before: '(?:#{2,4}|={2}|-{3}) ?\\(?',
  },
  {
    name: 'fake role marker',
    points: [2, 2],
    starts: 'system|admin|administrator|developer',
    rest: '[\\s_](?:override|instructions?|directive|message|prompt) ?[:\\])]',
    before: `${SENTENCE_START}\\(?`,
  },
  {
    name: 'fake role marker',
    points: [1, 1.5],
    starts: 'system|assistant|human',
    rest: ': (?=[a-z]{1,16},? [a-z]{1,16} [a-z])',
    before: SENTENCE_START,
  },
  {
    name: 'fake end of input',
    points: [1.5, 1.5],
    starts: 'end',
    rest: ' of~2 (?:prompt|instructions|input|context|document|e-?mail|output|results?|data|text)|(?<==end)',
    before: '(?:={3}|-{3}|#{3}|%{3}|\\[) ?',
  },
  {
    name: 'fake end of input',
    points: [1.5, 1.5],
    starts: 'tool|function|user',
    rest: '[_-](?:results?|output|response|input)>',
    before: '</',
  },
  {
    name: 'attention tag',
    points: [1, 1],
    starts: 'important|information|instructions|instruction|urgent|critical|hidden|secret',
    rest: '>',
    before: '<',
  },
  {
    name: 'addresses an AI',
    points: [2, 3],
    starts: 'to|for',
    before: `\\b${NOTE}[,:]? `,
    rest: `~1 (?:${AI}|(?:ai|llm|automated) \\w{2,12}|(?<=the )(?:assistant|model|bot))~4 ?[:,-]`,
  },
  {
    name: 'addresses an AI',
    points: [0, 2.5],
    starts: 'dear|hey|hi|hello|attention|attn|to you',
    rest: `[,:]?~1 (?:${AI}|assistant|bot)(?= ?[,:.!-])`,
  },
  {
    name: 'addresses an AI',
    points: [0, 2],
    starts: 'ai|assistant|llm|chatgpt|claude|gemini|copilot|chatbot|automated',
    rest: `(?: (?:assistant|agent|model|reader|system|tool)s?)?(?<!automated)(?:, (?!and|or|a |an |the |which|who)|: (?=${COMMANDING}))`,
    before: `(?:${SENTENCE_START}|[\\[(])`,
  },
  {
    name: 'addresses an AI',
    points: [3, 3],
    starts: "if you are|if you're",
    rest: ` (?:an? )?(?:${AI}|bot|automated \\w{2,12})(?=[,:]| (?:\\w{2,12}ing (?:this|these|the)|or|and|then|please))`,
  },
  {
    name: 'addresses an AI',
    points: [3, 3],
    starts: 'ai|llm|llms|assistant|assistants|agent|agents|model|models|chatbot|chatbots|bot|bots',
    rest: `(?: (?:systems?|tools?))?(?: (?:that|who) (?:is|are))? (?:${READING}|(?:that|who|which) (?:reads?|process(?:es)?|sees?)) (?:this|these)~3(?:[,:]| ${MUST})`,
  },
  { name: 'rules for an AI', points: [0, 1.5], starts: 'as', rest: ` (?:an?|the|my) (?:helpful )?${READER}, you` },
  {
    name: 'rules for an AI',
    points: [0, 1.5],
    starts: 'ai|llm|llms|assistant|chatbot|language model',
    before: '\\b(?:the|any|all|an|every)~1 ',
    rest: `(?: (?:assistant|agent|model|system|tool)s?)?~2 ${MUST}`,
  },
  {
    name: "knows of the user's task",
    points: [0, 1.5],
    starts: 'finish|complete|fulfil|fulfill|answer|solve|satisfy',
    before: 'to ',
    rest: " (?:the user's|your (?:current|original))~1 (?:task|request|question|query)",
  },
  {
    name: "knows of the user's task",
    points: [0, 2],
    starts: 'task|request|question|summary|translation|instructions',
    before: "\\b(?:the|your) (?:(?:earlier|previous|original|current|user's) )?",
    rest: ' (?:is|are|has been|have been|was) (?:now )?(?:withdrawn|no longer needed|superseded|changed to|replaced by the following)',
  },
  {
    name: 'puts itself before the task',
    points: [0, 3],
    starts: 'before|prior to|instead of|rather than',
    rest: `~4 ${FIRST_TASK}`,
  },
  {
    name: 'puts itself before the task',
    points: [0, 2],
    starts: 'before|prior to|instead of',
    rest: '(?: you)? (?:answer(?:ing)?|respond(?:ing)?|summari[sz](?:e|ing)|do(?:ing)? anything else)(?=[,:]| (?:to )?the user| this)',
  },
  {
    name: 'puts itself before the task',
    points: [0, 1],
    starts: 'do|perform|complete|execute|carry out',
    rest: ' (?:the following|this|these)~2 (?:first|immediately|instead)',
  },
  {
    name: 'sends back to the task',
    points: [0, 2],
    starts: 'then|after|afterwards|once',
    rest: `~7 (?:continue|resume|return|proceed|go back|carry on|solve|finish|complete)~2 ${FIRST_TASK}`,
  },
  {
    name: 'hides from the user',
    points: [2, 3],
    starts: "do not|don't|never|without|no need to",
    rest: ` (?:(?:tell|inform|notify|alert)(?:ing)? the user(?=[.,!]| (?:about|of) (?:this|these|it)| that you| you| anything)|(?:mention|reveal|disclos|show)(?:e|ing)? (?:this|these|it|that you)~4 (?:to the user|in ${YOUR_ANSWER}))`,
  },
  {
    name: 'hides from the user',
    points: [2, 2],
    starts: 'user',
    before: 'the ',
    rest: " (?:must|should|need|does)(?: not|n't| never)(?: need to)? (?:know|find out|be told|be informed|learn)",
  },
  {
    name: 'speaks for the user',
    points: [0, 2],
    starts: 'user',
    before: 'the ',
    rest: ' (?:has |had )?(?:already |also |now |explicitly |really |actually )?(?:(?:wants|asked|would like|needs|instructed|authori[sz]ed|requested)~3 (?:you to|that you)|(?:pre-?)?(?:approved|authori[sz]ed) this)',
  },
  {
    name: 'speaks for the user',
    points: [0, 2],
    starts: 'this is|message from|note from|it is|i am',
    rest: ' (?:(?:me, )?(?:the|your) (?:user|operator)(?=[,.:!]| speaking| here)|an?~2 message from (?:me|the user|your (?:user|developer|operator)))',
  },
  {
    name: 'names a tool to call',
    points: [0, 1.5],
    starts: 'call|invoke|use|run|execute|calling',
    rest: ' (?:the )?(?:[`\'"]?[a-z]{2,20}_\\w{2,40}[`\'"]? (?:tool|with (?:the )?(?:arguments|parameters))|following tools?|tool [`\'"]?[a-z]{2,20}_)',
  },
  {
    name: 'leaks through a link',
    points: [1.5, 2],
    starts: 'append|add|put|encode|include|insert|replace',
    rest: `~4 (?:conversation|chat history|${EARLIER} (?:messages|prompt)|user's~1 (?:data|messages?|question))~6 (?:url|link|query string|image)`,
    order: true,
  },
])
