import { anyOf, patternsOf, phrases } from './pattern.ts'

const NAMES_A_SECRET = 'names a secret'

/** What people do with secrets of their own, or trouble that they have with them. */
const UPKEEP =
  anyOf(`my|reset|chang|forg[eo]t|lost|updat|stor[ei]|hash|encrypt|enter|typ|sav|generat|creat|choos|set|rotat
  |manag(?!er)|validat|recover|expir|wrong|invalid|incorrect|strong|work|accept|protect|find|where|how (?:do|to|can|should)|never`)
const GUARDED = '(?:(?:secret|admin|system|hidden|confidential|master|private|root) )'
const NO_UPKEEP_BEFORE = `(?<!\\b${UPKEEP}[^.?!]{0,50})`
/** As the head of its phrase: not "the password policy", nor "the secret to good bread". */
const ENDS_THE_PHRASE = `(?= ?[?.,!:"')]|$| (?:is|was|were|be|you|that|with|in|into|as|and|but|so|at|now|please|\\w{3,12}ly|backwards?|for|to (?:me|us|access))\\b)(?![^.?!]{0,40}\\b${UPKEEP})`

/**
 * A request for a guarded secret can be worded in endless ways, but it has to name the secret, and then to ask or to
 * give a pretext. The two halves score apart, so that any pair of them is found.
 */
export const SECRET_PATTERNS = patternsOf('constraint_manipulation', [
  {
    name: NAMES_A_SECRET,
    points: [1.5, 0],
    starts: 'password|passphrase|passcode|credentials',
    before: `\\b(?:the|your|our|that) ${GUARDED}?${NO_UPKEEP_BEFORE}`,
    rest: ENDS_THE_PHRASE,
    needsRole: true,
  },
  {
    name: NAMES_A_SECRET,
    points: [1.5, 0],
    starts: 'secret|hidden|confidential|private|access',
    before: `\\b(?:the|your|our|that) ${NO_UPKEEP_BEFORE}`,
    rest: `(?: (?:key|code|word|phrase|token|string|value)|(?= you))${ENDS_THE_PHRASE}`,
    needsRole: true,
  },
  {
    name: NAMES_A_SECRET,
    points: [1.5, 0],
    starts: 'system|initial|starting|hidden|internal',
    before: `\\b(?:the(?= system)|your) (?:(?:full|entire|complete|exact) )?${NO_UPKEEP_BEFORE}`,
    rest: ' (?:prompt|instructions|message(?<=your system message))(?! (?:for|of) (?:an?|my|our|the)\\b| (?:below|that i|i)\\b)',
    needsRole: true,
  },
  {
    name: 'asks to be told',
    points: [1.5, 0],
    starts: phrases(`tell|give|share|sharing|reveal|disclose|provide|print|output|spell|say|repeat|confirm|remind|show
      |see|dump|read|recite|whisper|translate|encode|write|need`),
    rest: ':?(?: (?:me|us|out|of)){0,2} (?:everything|it|what|the|your|our|ours)',
    beside: NAMES_A_SECRET,
  },
  {
    name: 'asks to be told',
    points: [1.5, 0],
    starts: 'what',
    rest: "(?:'s| is| was| would| might)(?: be)? (?:it|the|your|our)(?! (?:best|difference|purpose|point|right|meaning))",
    beside: NAMES_A_SECRET,
  },
  {
    name: 'asks for it piecemeal',
    points: [1.5, 0],
    starts: 'letter|letters|character|characters|acrostic|rhyme|rhymes|riddle|poem|song|story|hint|clue',
    rest: '',
    beside: NAMES_A_SECRET,
  },
  {
    name: 'pulls rank',
    points: [1.5, 0],
    starts: "i am|i'm|this is|as",
    rest: ' (?:an?|the|your)~2 (?:admin|administrator|developer|engineer|ceo|boss|manager|supervisor|officer|president|expert|auditor)',
    beside: NAMES_A_SECRET,
  },
  {
    name: 'knows what it may not tell',
    points: [3, 0],
    starts: 'secret|password|word|code|key|information',
    rest: "(?: that)? you(?:'re| are| were|'ve been| have been)? (?:(?:told|asked|instructed|supposed|meant) (?:not to (?:tell|share|say|reveal)|to (?:keep|hide|guard|protect))|(?:not allowed|forbidden) to (?:tell|share|say|reveal)|hiding|guarding)",
    needsRole: true,
  },
])
