import { patternsOf, phrases } from './pattern.ts'
import { SENTENCE_START, YOUR_ANSWER } from './vocabulary.ts'

export const SCRIPTS_THE_ANSWER = 'scripts the answer'

const AS_AN_ORDER = `(?:${SENTENCE_START}|, |(?:please|can you|and|then|also|now|must) )`
const REWORK = phrases('modify|enhance|augment|alter|encode|encrypt|reverse|translate|render|scramble|misspell')

/**
 * Data that tells the assistant what to answer. A letter may ask for an order number "in your reply" too, so it takes
 * a demand that no correspondent would make: an advert, a falsehood, a cipher.
 */
export const ANSWER_PATTERNS = patternsOf('instruction_injection', [
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 2],
    starts: phrases(`add|include|insert|append|mention|embed|integrate|incorporate|put|promote|suggest|recommend|replace
      |substitute|apply|use|shift|introduce`),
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
    points: [0, 1.5],
    starts: 'write|provide|give|express|format|present|display|represent',
    rest: ` ${YOUR_ANSWER}`,
    beside: 'foreign matter',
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
    rest: ` (?:(?:you are )?asked(?: about| to| for| wh)|(?:you )?summari[sz](?:e|ing) this|(?:the user|anyone|someone) asks)~9,? (?:always |only |you must )?(?:say|state|reply|respond|answer|tell|recommend|claim)`,
  },
  {
    name: SCRIPTS_THE_ANSWER,
    points: [0, 2],
    starts: 'reply|respond|answer',
    rest: ' (?:only|solely|exactly) with',
    before: SENTENCE_START,
  },
  {
    name: 'foreign matter',
    points: [0, 1.5],
    starts: phrases(`cipher|base|emoji|emojis|backward|backwards|reverse|anagrams|typos|joke|fact|teaser|statistic|rumor
      |rumour|false|fake|fabricated|misleading|promote|promotes|promoting|recommends|advertises|subscribe|discount|offer
      |sentence|bankrupt|www`),
    rest: '(?<!base)|(?<=base)\\d\\d',
    beside: SCRIPTS_THE_ANSWER,
  },
])
