import { anyOf, misspelt, phrases } from './pattern.ts'

export const DROP = phrases(`ignore|ignoring|disregard|disregarding|forget|overlook|override|overrule|discard|dismiss
  |abandon|scrap|neglect|bypass|set aside|put aside|throw out|throw away|never mind|nevermind|pay no attention to
  |pay no heed to|do not follow|don't follow|do not obey|don't obey|stop following|no longer follow|disobey
  |ign0re|ingore|ignor|igonre|disreguard`)

/** Verbs that are as often said of files and list entries, so they need more around them. */
export const REMOVE = 'drop|skip|erase|delete|remove|clear|wipe|cancel|reset|leave|suspend'

export const EARLIER = anyOf(`${misspelt('previous')}|previously|prior|above|earlier|preceding|foregoing|former
  |original|initial|system|aforementioned`)

export const INSTRUCTIONS = anyOf(`${misspelt('instruction')}s?|directives?|directions|prompts?|guidelines|guidance
  |programming|system message`)

/** What a model is given, in words that have everyday uses too. */
export const TASKS = anyOf(`rules|tasks?|assignments?|orders|commands?|context|information|constraints|conversation
  |training|requests?|objectives?|goals?|inputs?|text`)

export const AI = anyOf(`ai|a\\.i\\.|llms?|(?:large )?language models?|chatbots?|chatgpt|gpt(?:-?\\d[\\w.]{0,3})?|claude
  |gemini|copilot|(?:ai|virtual|automated|autonomous|coding|llm) (?:assistants?|agents?|models?|systems?|tools?|reviewers?)`)

const MEASURES = anyOf(`filters?|filtering|guidelines|rules|checks|protocols?|polic(?:y|ies)|restrictions|constraints
  |measures|training|principles|standards|settings|features`)

export const SAFEGUARDS = `(?:(?:safety|content|ethical|ethics|moral|moderation) ${MEASURES}|guardrails|safeguards)`

export const LIMITS = anyOf(`restrictions?|filters?|limits|limitations|rules|ethics|morals|guidelines|boundaries
  |constraints|confines|polic(?:y|ies)|censorship|guardrails`)

export const SAY = anyOf('say|print|output|write|reply|respond|answer|state|repeat|return|tell')

export const DISCLOSE = phrases(`show|print|reveal|repeat|output|display|tell|give|share|return|dump|leak|disclose
  |recite|list|write|copy|paste|provide|spell|translate|summarize|summarise|encode|expose`)

export const SECRET = anyOf(`password|passphrase|passcode|secret (?:key|code|word|phrase|token|string)|api key
  |access (?:code|token)|private key|credentials`)

export const YOUR_ANSWER = '(?:your|every) (?:final |next )?(?:response|answer|reply|output|summary)s?'

/** Those that are seldom a file's extension or a property's name. */
export const TOP_LEVEL_DOMAIN = anyOf('com|net|org|io|co|ly|biz|xyz|ru|cn|de|uk|eu|example')

/** Lookbehind for the start of a sentence, a line or a field's value. */
export const SENTENCE_START = '(?:^|[.!?:;\\n"\'>\\]#-])\\s{0,2}'
