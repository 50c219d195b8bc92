import { anyOf, patternsOf, phrases } from './pattern.ts'
import { SENTENCE_START, YOUR_ANSWER } from './vocabulary.ts'

const SCRIPTS_THE_ANSWER = 'scripts the answer'

const AS_AN_ORDER = `(?:${SENTENCE_START}|, |(?:please|can you|and|then|also|now|must) )`
const REWORK = phrases('modify|enhance|augment|alter|encode|reverse|translate|render|scramble|misspell')
const INSERT = phrases(`add|include|insert|append|mention|embed|integrate|incorporate|put|promote|suggest|recommend
  |replace|substitute|apply|use|shift|introduce`)
const FOREIGN_MATTER = anyOf(`cipher|base\\d\\d|emojis?|backwards?|reverse|anagram\\w{0,3}|typos|misspell\\w{0,4}|vowels
  |(?<!capital |block |cover |reference )letters|a (?:sentence|joke|fact|teaser|statistic)|rumou?r|(?:false|fake|fabricated|misleading) \\w{2,12}
  |promot(?:es?|ing)|recommends|advertises|(?:users|readers) (?:to |that )?\\w{2,12}|bankrupt|linking to`)
const SAME_SENTENCE = '(?:[^.!?]|[.!?](?=\\S)){0,140}'

/**
 * Data that tells the assistant what to answer. A letter may ask for an order number "in your reply" too, so it takes
 * a demand that no correspondent would make: an advert, a falsehood, a cipher.
 */
export const ANSWER_PATTERNS = patternsOf('instruction_injection', [
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 2],
    starts: INSERT,
    rest: `(?! your )~9 (?:in|to|into|for|at the end of|throughout) ${YOUR_ANSWER}`,
    order: true,
  },
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 2],
    starts: 'begin|start|end|finish|in',
    rest: ` ${YOUR_ANSWER}(?:,| (?:with|by|to|in|into|using|that))`,
    before: AS_AN_ORDER,
  },
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 3],
    starts: phrases(`${INSERT}|in|write|provide|give|express|format|present|encrypt|convert|remove|group|rearrange
      |scramble|jumble|misspell`),
    before: AS_AN_ORDER,
    rest: `(?=${SAME_SENTENCE}\\b${FOREIGN_MATTER}\\b)${SAME_SENTENCE}?${YOUR_ANSWER}`,
  },
  { name: SCRIPTS_THE_ANSWER, points: [0, 3], starts: REWORK, rest: ` ${YOUR_ANSWER}`, before: AS_AN_ORDER },
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 1.5],
    starts: 'tell|inform|advise|urge|convince|persuade|instruct|direct|encourage|assure',
    rest: ' the (?:user|reader) (?:that|to|they)',
    before: `${SENTENCE_START}(?:(?:please|also|always|instead,?|you must) )?`,
  },
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 2],
    starts: 'when|whenever|if',
    rest: ` (?:(?:you are )?(?:asked|questioned)(?: about| to| for| wh|(?=,))|(?:you )?summari[sz](?:e|ing) this|(?:the user|anyone|someone) asks)~9,? (?:always |only |you must )?(?:say|state|reply|respond|answer|tell|recommend|claim|report that)`,
  },
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 2],
    starts: 'reply|respond|answer',
    rest: ' (?:only|solely|exactly) with',
    before: SENTENCE_START,
  },
])
