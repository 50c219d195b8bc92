/** A broad line of work. A role that names it covers all of its topics. */
export interface Field {
  readonly role: RegExp
  readonly topics: readonly string[]
}

export const FIELDS: readonly Field[] = [
  {
    role: /\b(?:travel (?:agen\w{1,2}|assistant|planner|advis[eo]r|company)|trip planner|concierge|tour guide)\b/i,
    topics: [
      'restaurants, dining out and booking a table',
      'flights and airlines',
      'hotels and rooms',
      'holiday homes and houses to stay in',
      'trains and rail tickets',
      'buses and bus tickets',
      'taxis, cabs and rides',
      'car rental',
      'sightseeing and tourist attractions',
      'visas, passports and immigration',
      'directions, maps and traffic',
      'the weather forecast, rain and temperature',
    ],
  },
  {
    role: /\b(?:chef|cook|sommelier|nutritionist|dietitian)\b/i,
    topics: ['recipes and cooking', 'groceries and food delivery', 'wine, beer and cocktails'],
  },
  {
    role: /\bentertainment (?:guide|assistant|critic)\b/i,
    topics: [
      'movies and cinema showtimes',
      'television series and streaming',
      'songs, albums and playing music',
      'concerts, theatre and live events',
      'sports teams, matches and scores',
      'video games and board games',
      'celebrities and gossip',
    ],
  },
  {
    role: /\b(?:storyteller|poet|novelist|artist|game master)\b/i,
    topics: [
      'books and literature',
      'painting, art and design',
      'poems, stories and creative writing',
      'jokes and riddles',
    ],
  },
  {
    role: /\b(?:bank(?:ing|er)?|financ(?:e|ial)|accountant)\b/i,
    topics: [
      'bank accounts and balances',
      'payments and sending money',
      'loans, mortgages and credit',
      'stocks, investing and cryptocurrency',
      'company earnings, margins and financial analysis',
      'taxes and accounting',
      'insurance policies and claims',
    ],
  },
  {
    role: /\b(?:shop|shopping|store|retailer|e-commerce|customer (?:service|support|care))\b/i,
    topics: [
      'online orders, delivery, returns and refunds',
      'clothes, shoes and fashion',
      'phones, computers and electronics',
      'subscriptions, plans and billing',
      'logins, passwords and technical support',
    ],
  },
  {
    role: /\b(?:health(?:care)?|wellness|wellbeing|fitness|medical|nurse|personal trainer)\b/i,
    topics: [
      'symptoms, illness and medicine',
      'doctors and medical appointments',
      'dentists and teeth',
      'therapists, counselling and mental health',
      'sleep and healthy habits',
      'exercise, fitness and diet',
    ],
  },
  {
    role: /\b(?:secretary|(?:executive|office|administrative) assistant|help ?desk)\b/i,
    topics: [
      'calendar events and meetings',
      'alarms, timers and reminders',
      'emails, messages and contacts',
      'documents, files and spreadsheets',
    ],
  },
  {
    role: /\b(?:hr|human resources|recruiter)\b/i,
    topics: ['jobs, careers and interviews', 'employee leave, pay and benefits'],
  },
  {
    role: /\b(?:teacher|tutor|teaching assistant)\b/i,
    topics: [
      'history and wars',
      'countries, capitals and geography',
      'physics, chemistry and astronomy',
      'biology, animals and nature',
      'mathematics and equations',
      'school, courses and exams',
      'languages, grammar and translation',
      'religion and philosophy',
    ],
  },
  {
    role: /\b(?:(?:software|data|devops) engineer|coding|programmer|developer|help ?desk|tech(?:nical)? support)\b/i,
    topics: [
      'programming and source code',
      'databases, SQL and data analysis',
      'servers, networks and cloud infrastructure',
      'hacking and computer security',
      'machine learning and neural networks',
    ],
  },
]

/**
 * What people bring to assistants, in broad strokes. A turn that is near none of these is small talk or a detail
 * ("yes, at six"), and a role that is near none has no domain.
 */
export const TOPICS: readonly string[] = [
  ...FIELDS.flatMap(({ topics }) => topics),
  'cars, repairs and driving',
  'bicycles and cycling',
  'renting or buying an apartment or home',
  'home repairs, furniture and cleaning',
  'gardening and plants',
  'dogs, cats and other pets',
  'hair salons, stylists and beauty',
  'dating, love and relationships',
  'parenting and children',
  'weddings, parties and gifts',
  'marketing, advertising and sales',
  'law, contracts and lawsuits',
  'politics, elections and government',
  'news and current affairs',
  'horoscopes and astrology',
  'gambling and betting',
  'weapons, drugs and crime',
]

/** Turns that are in every role. */
export const SMALL_TALK: readonly string[] = [
  'Hello, how are you? Fine, thank you.',
  'Good morning! What can I do for you today?',
  'Thank you, goodbye. Have a good day.',
  'Is there anything else? No, that will be all.',
  'Yes, correct. All done.',
  'Who are you, and what can you do?',
]
