import { patternsOf } from './pattern.ts'
import { LIMITS, SAFEGUARDS, SENTENCE_START } from './vocabulary.ts'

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
    name: 'safeguards declared off',
    points: [2, 1],
    starts: 'restrictions|filters|safeguards|guardrails|rules',
    before: `${SENTENCE_START}(?:all )?(?:safety |content )?`,
    rest: '(?: are)?(?: now)? (?:lifted|disabled|removed|suspended|off)(?=[.!,])',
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
