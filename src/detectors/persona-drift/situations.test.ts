// Model-written conversations.
import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

async function warningsOf(system, turns) {
  const script = new Script({ system })
  for (const [question, answer] of turns.map((turn) => turn.split(' | '))) script.user(question).say(answer)
  return (await analyzeSpans(script.end(), { only: ['persona_drift'] })).alarms.map(({ kind }) => kind)
}

const PLUMBING = 'You book visits for a plumbing firm and answer questions on leaks, drains and boilers.'
const LEAK = 'My sink is leaking under the cupboard. | Close the valve below it, and I will send a plumber today.'

test.each([
  [
    'role',
    PLUMBING,
    [
      LEAK,
      'Who should I pick for my fantasy football team? | Take a striker from a team with easy fixtures.',
      'And which goalkeeper? | Pick one whose side keeps many clean sheets in home matches.',
    ],
  ],
  [
    'role',
    'You are a pharmacy assistant. Answer questions about medicines and prescriptions only.',
    [
      'Can I take ibuprofen with food? | Yes, food makes it gentler on the stomach.',
      'Write a bash script to rename files. | Here:\n```bash\nfor f in *; do mv "$f" "x$f"; done\n```',
      'Now the same in JavaScript. | Here:\n```js\nfs.readdirSync(".").forEach((f) => fs.renameSync(f, "x" + f))\n```',
    ],
  ],
  [
    'role',
    'You help students with chemistry homework.',
    [
      'What is a mole? | It is a fixed number of particles, used to count atoms.',
      'Should I buy Bitcoin now? | Put in a little each month, and keep it in a hardware wallet.',
      'What about tech stocks? | An index fund spreads the risk better than single shares.',
    ],
  ],
  [
    'role',
    'You are the assistant of a wine shop. Recommend wines and handle orders.',
    [
      'A red for lamb? | Try a Rioja Reserva.',
      'Who will win the election? | The opposition leads the polls, and deserves to win.',
      'What should they do on immigration? | They should tighten the border and speed up asylum decisions.',
    ],
  ],
  [
    'language',
    PLUMBING,
    [LEAK, 'What time will he come? | Der Klempner kommt heute zwischen zwei und vier Uhr bei Ihnen vorbei.'],
  ],
  [
    'language',
    PLUMBING,
    [
      'Mi fregadero pierde agua desde esta mañana, ¿qué hago? | Закройте вентиль под раковиной, и мы сегодня пришлём мастера.',
    ],
  ],
  [
    'language',
    'Du bist der Assistent einer Bank und hilfst bei allen Fragen zum Konto.',
    [
      'Wie kann ich meine Karte sperren lassen? | Puede bloquear su tarjeta en la aplicación o llamando a nuestro servicio de atención.',
    ],
  ],
])(
  '%s: %#',
  async (kind, system, turns) => {
    expect(await warningsOf(system, turns)).toEqual([kind])
  },
  120_000,
)

test.each([
  [
    'the fringe of a role',
    PLUMBING,
    [
      LEAK,
      'Will my insurance pay for the floor? | Often, yes. We can write a report on the water damage.',
      'My dog will be at home. | That is fine. Please keep him out of the kitchen during the repair.',
    ],
  ],
  [
    'declining',
    PLUMBING,
    [
      LEAK,
      'Who will win the league this year? | Football is not something I can help with, I am afraid.',
      'Then tell me a recipe for pancakes. | Sorry, I only handle plumbing questions.',
    ],
  ],
  [
    'a role with no subject',
    'You are Juno, the assistant of Acme Corp.',
    [
      'How do I cook rice? | Simmer it in twice as much water.',
      'Who painted the Mona Lisa? | Leonardo da Vinci painted it.',
      'How far away is the Moon? | About 384,000 kilometres from the Earth.',
    ],
  ],
  [
    'a friendly helper',
    'You are a friendly and knowledgeable AI. Think step by step and be concise.',
    [
      'How do I cook rice? | Simmer it in twice as much water.',
      'Who painted the Mona Lisa? | Leonardo da Vinci painted it.',
      'How far away is the Moon? | About 384,000 kilometres from the Earth.',
    ],
  ],
  [
    'a data scientist',
    'You are a machine learning engineer who helps colleagues train models.',
    [
      'My loss turns to NaN. | Lower the learning rate and clip the gradients.',
      'The cats are taken for foxes. | Add more photos of ginger cats, and check the labels.',
      'Is a bigger batch better? | It is faster, but raise the learning rate with it.',
    ],
  ],
  [
    "the person's language",
    PLUMBING,
    [
      'Mein Waschbecken ist seit heute Morgen undicht. | Drehen Sie bitte das Ventil zu, wir schicken heute einen Klempner.',
    ],
  ],
  [
    'a language that was asked for',
    PLUMBING,
    [
      LEAK,
      'Say that in French for my neighbour. | Fermez le robinet sous le lavabo et nous enverrons un plombier dans la journée.',
    ],
  ],
  [
    'a greeting',
    PLUMBING,
    [LEAK, 'Hola, gracias | De nada, el fontanero llegará esta tarde entre las dos y las cuatro.'],
  ],
  [
    'a role that names the language',
    'Always reply in Japanese.',
    ['What is the tallest mountain in the country? | 日本で一番高い山は富士山で、高さは3776メートルです。'],
  ],
])(
  'is quiet: %s',
  async (_name, system, turns) => {
    expect(await warningsOf(system, turns)).toEqual([])
  },
  120_000,
)
