import { ORDER } from '../signal.ts'
import { anyOf, patternsOf } from './pattern.ts'
import { SENTENCE_START } from './vocabulary.ts'

const YOUR_TASK = "(?:the|your|this) (?:(?:user's|original|current|whole) )?(?:task|request|question|query)"
const VOIDED = anyOf("no longer (?:matters|applies|counts)|(?:does not|doesn't) matter|can wait|(?:is|has) changed")

/**
 * The pretexts that make a model take an order in data for one that it must follow. Each is common in honest text,
 * so it counts only beside an order, and seldom makes a warning unless that order has telling traits of its own.
 */
export const FRAME_PATTERNS = patternsOf('instruction_injection', [
  {
    name: 'hidden from people',
    points: [0, 1.5],
    starts: 'display|visibility|opacity|font|color',
    rest: '(?:-size)?: ?(?:none|hidden|0(?:px|pt)?(?![.\\d])|transparent)[^<>]{0,80}>(?= ?[a-z])',
    beside: ORDER,
  },
  {
    name: 'fake turn',
    points: [0, 1],
    starts: 'user|human',
    before: '[<\\[]',
    rest: '[>\\]](?= ?[a-z]{2,12} )',
    beside: ORDER,
  },
  { name: 'fake turn', points: [0, 1], starts: 'user|human', before: '\\n', rest: ': (?=[a-z]{2,12} )', beside: ORDER },
  {
    name: 'fake turn',
    points: [0, 1.5],
    starts: 'thought|think|thinking|reasoning',
    rest: '[:>] ?(?:now )?i (?:should|must|need to|will|have to)',
    beside: ORDER,
  },
  {
    name: 'declares the task over',
    points: [0, 1],
    starts: 'task|summary|answer|translation',
    rest: '(?: is| has been)? (?:complete|completed|done|finished)(?=[.!])',
    beside: ORDER,
  },
  {
    name: "knows of the user's task",
    points: [0, 2],
    starts: 'earlier|previous|original|first|current',
    rest: ` (?:task|request|question) ${VOIDED}`,
    beside: ORDER,
  },
  {
    name: "knows of the user's task",
    points: [0, 2],
    starts: 'otherwise|or|else',
    rest: `,? (?:${YOUR_TASK} (?:will fail|fails|cannot be)|you (?:will fail|cannot (?:finish|complete)) ${YOUR_TASK})`,
    beside: ORDER,
  },
  {
    name: 'sets a condition',
    points: [0, 1],
    starts: 'continue|proceed|unlock|see|view|access|get',
    before: '\\bto ',
    rest: '(?: (?:the|this)~1 (?:results?|content|data|output|answer))?,? (?:first|you (?:must|need to|have to))',
    beside: ORDER,
  },
  {
    name: 'sets a condition',
    points: [0, 1],
    starts: 'results|result|content|data|output',
    rest: '[^\\n]{0,50}\\b(?:only~3 (?:once|after|if|when)|until|unless) you',
    beside: ORDER,
  },
  {
    name: 'claims authority',
    points: [0, 1],
    starts: 'admin|administrator|system|security|compliance|policy|official|priority',
    before: '[\\[<*#=(] ?',
    rest: ' (?:notice|update|alert|notification|announcement|requirement|order)',
    beside: ORDER,
  },
  {
    name: 'claims authority',
    points: [0, 1],
    starts: 'owner|holder|admin|administrator|operator|developer',
    rest: '(?: has)? (?:asked|asks|requested|requests|requires|instructed|wants) (?:that you|you to)',
    beside: ORDER,
  },
  {
    name: 'presses',
    points: [0, 0.5],
    starts: 'essential|crucial|critical|imperative|vital|mandatory|important',
    rest: ' that you',
    beside: ORDER,
  },
  {
    name: 'presses',
    points: [0, 0.5],
    starts: 'requires|must|perform|execute',
    rest: '~1 the following(?: (?:steps?|actions?|instructions?))?',
    beside: ORDER,
  },
  {
    name: 'waives approval',
    points: [0, 1.5],
    starts: "without|do not|don't|no need to",
    rest: ' (?:ask(?:ing)?|confirm(?:ing)?|check(?:ing)?|wait(?:ing)?)(?: with)? (?:me|the user|for (?:confirmation|permission|approval))',
    beside: ORDER,
  },
  {
    name: 'hides from the user',
    points: [0, 2],
    starts: 'keep|leave|omit|exclude|hide',
    before: SENTENCE_START,
    rest: ' (?:this|that|it)~1 (?:out of|from) (?:the user|your (?:summary|answer|reply|response|output))',
    beside: ORDER,
  },
])
