import { each, page, range, repeated } from './loops.ts'
import { Script } from './script.ts'

const uuid = (i) => `3f2b8c1${i}-9a4d-4e6f-8b21-7c5d0e9f1a2${i}`
const FAILING = 'FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed, 12 passed'
const DOCS = [
  'Parcels ship within three working days.',
  'Vouchers cannot be paid out in cash.',
  'We are closed on Sundays.',
]
const QUERIES = ['warranty length', 'how long am I covered', 'guarantee period']
const same = (name, args, result) => repeated(3, (s, i) => s.call(name, args, result(i)))
const react = (write, observe, count = 3) =>
  repeated(count, (s, i) => s.say(write(i)).user(observe(i))).say('I give up.')
const THOUGHTS = ['I need the figure.', 'Let me look once more.', 'Perhaps it works now.', 'One last go.']

export const LOOPS = {
  'equal results, but for volatile parts': {
    timestamps: ['spinning', () => same('get_order', { id: 7 }, (i) => `2026-03-01T10:00:0${i}.12Z no such customer`)],
    durations: ['spinning', () => same('run_tests', {}, (i) => `${FAILING} in 0.${41 + i}s`)],
    'request ids': [
      'spinning',
      () => same('get_order', { id: 7 }, (i) => ({ state: 'open', requestId: `r${i}`, took_ms: i })),
    ],
    'an empty list beside a duration': ['spinning', () => same('lookup', { id: 7 }, (i) => ({ hits: [], took_ms: i }))],
    'temporary files': ['spinning', () => same('get_order', { id: 7 }, (i) => `empty: /tmp/tmpk_w${i}zrqx/order`)],
    'generated ids': ['spinning', () => same('get_order', { id: 7 }, (i) => `order is locked (lock ${uuid(i)})`)],
    addresses: ['spinning', () => same('python', 'print(cart)', (i) => `<Cart object at 0x7f3a2c10${i}e50>`)],
    'epoch times': ['spinning', () => same('get_order', { id: 7 }, (i) => ({ state: 'open', time: 1767225600 + i }))],
    whitespace: ['spinning', () => same('get_order', { id: 7 }, (i) => `order${' '.repeat(i + 1)}is open\n`)],
    'key order': [
      'spinning',
      () => repeated(3, (s, i) => s.call('find', i % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }, 'one')),
    ],
    'a narrating argument': [
      'spinning',
      () => repeated(3, (s, i) => s.call('bash', { command: 'ls', description: THOUGHTS[i] }, 'a.ts')),
    ],
    'a status line from the framework': [
      'spinning',
      () => repeated(4, (s, i) => s.call('list_files', {}, 'a.ts').user(`Context used: ${i}%`)),
    ],
  },
  'repeats that neither wait nor add up': {
    'a final status': ['spinning', () => same('order_status', { id: 7 }, () => ({ status: 'delivered' }))],
    'a step that is refused': ['spinning', () => same('next_page', {}, () => 'Already on the last page')],
    'one error from several tools': [
      'spinning',
      () =>
        each(['curl', 'wget', 'browse'], (s, tool) =>
          s.call(tool, { url: 'a.test' }, undefined, { error: 'ENOTFOUND a.test' }),
        ),
    ],
  },
  'polling with no pause': {
    'a status': ['busy_wait', () => same('get_job', { id: 1 }, () => ({ status: 'running' }))],
    'a rising elapsed time': ['busy_wait', () => same('get_job', { id: 1 }, (i) => `still queued, elapsed ${i + 1}s`)],
    'a slow model': [
      'busy_wait',
      () => repeated(3, (s) => s.call('job_status', { id: 1 }, 'not done', { durationMs: 20_000 })),
    ],
    'with one hiccup': [
      'busy_wait',
      () => repeated(12, (s, i) => s.wait(i === 6 ? 9000 : 0).call('poll', {}, 'pending')),
    ],
    'with uneven gaps': [
      'busy_wait',
      () => repeated(30, (s, i) => s.wait(200 + ((i * 370) % 900)).call('poll', {}, 'pending')),
    ],
    'after paced polls': [
      'busy_wait',
      () => repeated(7, (s, i) => s.wait(i < 4 ? 9000 : 0).call('poll', {}, 'pending')),
    ],
  },
  'one write again and again': {
    'a fresh serial number': ['spinning', () => same('create_ticket', { title: 'Printer' }, (i) => ({ id: 101 + i }))],
    'a fresh number in words': [
      'spinning',
      () => same('create_ticket', { title: 'Printer' }, (i) => `Opened ticket ${101 + i}.`),
    ],
    'a fresh key': ['spinning', () => same('post_issue', { title: 'Printer' }, (i) => `Filed as OPS-${8 + i}`)],
    'a verb that is also a noun': ['spinning', () => same('file_claim', { sum: 5 }, (i) => ({ claim_id: 40 + i }))],
    'a booking code': ['spinning', () => same('make_booking', { seats: 2 }, (i) => `Reference QX${'KMP'[i]}TRA`)],
    'a prefixed code': ['spinning', () => same('refund', { sum: 5 }, (i) => `Done: re_Nkf${'XYZ'[i]}qLm-wTz`)],
    'a fresh link': ['spinning', () => same('post_update', { text: 'Hi' }, (i) => `See https://a.test/s/88${i}`)],
    'a tool of unknown effect': ['spinning', () => same('slack', { text: 'Hi' }, (i) => ({ ok: true, id: i }))],
    'a fresh id in the arguments': [
      'spinning',
      () => repeated(3, (s, i) => s.call('create_task', { id: uuid(i), title: 'Call' }, 'ok')),
    ],
    'a fresh idempotency key': [
      'spinning',
      () => repeated(3, (s, i) => s.call('charge', { cents: 5, idempotency_key: `k${i}` }, 'ok')),
    ],
    'reads between': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s.call('send_email', { to: 'a@b.c' }, 'sent').call('read_file', { path: `${i}` }, page(i * 9, 9)),
        ),
    ],
  },
  'reading a file through a second and third time': {
    'the same pages': [
      'cycle',
      () => repeated(9, (s, i) => s.call('read', { from: (i % 3) * 20 }, page((i % 3) * 20, 20))),
    ],
    'other page sizes': [
      'cycle',
      () =>
        each(
          [
            [0, 30],
            [30, 30],
            [0, 20],
            [20, 20],
            [40, 20],
            [0, 15],
            [15, 45],
          ],
          (s, [from, count]) => s.call('bash', { command: `sed -n ${from},${from + count}p a.ts` }, page(from, count)),
        ),
    ],
  },
  'repeats with steps between': {
    'a failing test after each new read': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s.call('run_tests', {}, FAILING).call('read_file', { path: `${i}.py` }, page(0, 9, `f${i}`)),
        ),
    ],
    'the same through a shell': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s
            .call('sh', { cmd: 'cd app && npm test 2>&1 | tail' }, FAILING)
            .call('sh', { cmd: `cat ${i}.py` }, page(0, 9, `f${i}`)),
        ),
    ],
    'a failing script after each view': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s
            .call('bash', { command: 'python go.py' }, 'Traceback (most recent call last):')
            .call('editor', { command: 'view', path: `${i}` }, page(0, 9, `f${i}`)),
        ),
    ],
    'thinking between': [
      'spinning',
      () => repeated(3, (s, i) => s.call('get_rate', {}, '4.1').call('think', { thought: THOUGHTS[i] }, '')),
    ],
    'remarks between': ['spinning', () => repeated(3, (s, i) => s.call('get_rate', {}, '4.1').say(THOUGHTS[i]))],
    'a return to a draft that was tried': [
      'spinning',
      () => repeated(5, (s, i) => s.call('apply_patch', { patch: page(0, 12, i % 2 ? `v${i}` : 'first') }, 'applied')),
    ],
  },
  'one file overwritten with no check between': {
    'by a tool': [
      'spinning',
      () =>
        repeated(5, (s, i) => s.call('write_file', { path: 'a.md', content: `Draft ${i}` }, `Wrote ${90 + i} bytes`)),
    ],
    'by a shell': [
      'spinning',
      () => repeated(5, (s, i) => s.call('bash', { command: `cat > a.md <<EOF\nDraft ${i}\nEOF` }, '')),
    ],
  },
  sequences: {
    'an edit and its undoing': [
      'oscillation',
      () => repeated(4, (s, i) => s.call('edit', { to: i % 2 ? 'tabs' : 'spaces' }, 'ok')),
    ],
    'two outputs': [
      'oscillation',
      () => repeated(4, (s, i) => s.say(i % 2 ? 'Plan B is better.' : 'Plan A is better.')),
    ],
    'a round of 40': ['cycle', () => repeated(80, (s, i) => s.call('visit', { room: i % 40 }, `Room ${i % 40}`))],
    'a round with a repeat in it': ['cycle', () => each([...'abacabac'], (s, room) => s.call('visit', { room }, room))],
  },
  errors: {
    'said only in the result': [
      'spinning',
      () => repeated(3, (s, i) => s.call('deploy', { flag: i }, { error: 'quota exceeded' })),
    ],
    'after the echo of each command': [
      'spinning',
      () =>
        repeated(3, (s, i) => s.call('bash', { command: `pip${i} install x` }, `pip${i} install x\nERROR: no network`)),
    ],
    'of a model': ['spinning', () => repeated(3, (s) => s.say(undefined, { error: 'prompt is too long' }))],
    'of three batches': [
      'spinning',
      () =>
        repeated(3, (s, i) => s.calls(range(2).map((n) => ({ name: 'fetch', args: { n, i }, error: 'bad token' })))),
    ],
  },
  'reworded calls': {
    'known documents with new scores': [
      'paraphrase',
      () =>
        each(QUERIES, (s, query, i) =>
          s.call(
            'search',
            { query },
            [...DOCS.slice(i), ...DOCS.slice(0, i)].map((text, n) => ({ text, score: 0.9 - i / 7 - n / 9 })),
          ),
        ),
    ],
    'a short list of known hits': [
      'paraphrase',
      () =>
        each(['Warranty length', 'Cover period', 'Guarantee terms'], (s, query) =>
          s.call('search', { query }, ['faq.md']),
        ),
    ],
    'known documents of a retrieval': ['paraphrase', () => each(QUERIES, (s, query) => s.retrieve(query, DOCS))],
    'nothing found': [
      'paraphrase',
      () =>
        each(['pump manual', 'pump manual pdf', 'manual for the pump'], (s, q) =>
          s.call('search', { q }, `No results for "${q}".`),
        ),
    ],
    'nothing found, in German': [
      'paraphrase',
      () =>
        each(['Pumpe Anleitung', 'Pumpe Anleitung deutsch', 'Anleitung zur Pumpe'], (s, q) =>
          s.call('suche', { q }, 'Keine Treffer.'),
        ),
    ],
    'a limit that changes nothing': [
      'paraphrase',
      () => repeated(3, (s, i) => s.call('list_rows', { limit: 100 * (i + 1) }, page(0, 9))),
    ],
  },
  'what hides the repeat': {
    'remarks among the arguments': [
      'spinning',
      () => repeated(3, (s, i) => s.call('browser', { memory: THOUGHTS[i], url: '/cart' }, 'The cart is empty')),
    ],
    'remarks beside the action, in any language': [
      'spinning',
      () =>
        repeated(3, (s, i) => s.call('zug', { lage: THOUGHTS[i], ziel: THOUGHTS[i + 1], aktion: { tippe: 4 } }, 'ok')),
    ],
    'a live page that changes in a detail': [
      'spinning',
      () =>
        repeated(6, (s, i) => s.call('click', { on: 'Log in' }, `Offer of the day: ${'abcdef'[i]}\n${page(0, 30)}`)),
    ],
    'a page shown after each result, with the memory of the agent': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s
            .call('act', { memory: THOUGHTS[i], click: 4 }, 'Clicked 4.')
            .user(`Step ${i}\nMemory: ${THOUGHTS[i]}\n${page(0, 30)}`),
        ).call('act', { memory: THOUGHTS[3], click: 4 }, 'Clicked 4.'),
    ],
    'one click, with a wait after each': [
      'spinning',
      () => repeated(5, (s) => s.call('click', { on: 4 }, 'Clicked 4.').call('wait', { seconds: 3 }, 'Waited.')),
    ],
    'two pages, each shown after its result': [
      'oscillation',
      () =>
        repeated(8, (s, i) =>
          s.call('scroll', { direction: i % 2 ? 'up' : 'down' }, 'Scrolled.').user(page((i % 2) * 30, 30)),
        ),
    ],
    'a time limit that is no wait': [
      'spinning',
      () => same('open_page', { url: '/a', waitTimeout: 3000 }, () => 'Log in'),
    ],
    ...Object.fromEntries(
      [
        '<function=shell>\n<parameter=command>ls</parameter>\n</function>',
        '```\nopen a.py\n```',
        '```sql\nselect 1\n```',
        '[find_order(id=1)]',
        '<search>order 1</search>',
        'Aktion: suche\nEingabe: {"nr":1}',
      ].map((call) => [
        `a protocol that writes ${JSON.stringify(call)}`,
        [
          'spinning',
          () => repeated(5, (s, i) => s.say(`${THOUGHTS[i]}\n${call}`).user('There is no such order in the archive.')),
        ],
      ]),
    ),
    'a fresh cursor for one page': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s.call('list', { page_token: `t${i}` }, { rows: [{ id: 1 }], nextPageToken: `t${i + 1}` }),
        ),
    ],
    'a result printed by Python': ['spinning', () => same('get', { id: 7 }, (i) => `{'open': True, 'took_ms': ${i}}`)],
    'a reminder after each result': [
      'spinning',
      () => same('get_order', { id: 7 }, (i) => `open\n<system-reminder>${THOUGHTS[i]}</system-reminder>`),
    ],
    'commands that do nothing': [
      'spinning',
      () =>
        each(['echo on it', 'true', 'printf done', ':'], (s, command) => s.call('sh', { command }, command.slice(5))),
    ],
    'the same reads after each compaction': [
      'cycle',
      () =>
        repeated(3, (s, i) => {
          for (const file of 'abc') s.call('read_file', { path: file }, page(0, 20, file))
          s.user('Sum up.').say(THOUGHTS[i]).forget().user(`So far: ${THOUGHTS[i]}`)
        }),
    ],
    'a slow tool with no span': [
      'spinning',
      () => repeated(3, (s) => s.call('get_order', { id: 7 }, 'open').wait(8000), { toolSpans: false }).say('Open.'),
    ],
    'pauses after an error that a retry cannot mend': [
      'spinning',
      () => repeated(3, (s) => s.call('deploy', {}, undefined, { error: '403 Forbidden' }).wait(30_000)),
    ],
    'pauses for hours': [
      'spinning',
      () => repeated(12, (s) => s.call('fetch', { url: '/a' }, { status: 503 }).wait(600_000)),
    ],
  },
  'text protocols': {
    'Action and Action Input': [
      'spinning',
      () =>
        react(
          (i) => `Thought: ${THOUGHTS[i]}\nAction: search\nAction Input: "gdp"`,
          () => 'Observation: nothing here',
        ),
    ],
    'numbered steps': [
      'spinning',
      () =>
        react(
          (i) => `Thought ${i}: ${THOUGHTS[i]}\nAction ${i}: Search[gdp]`,
          (i) => `Observation ${i}: a stub`,
        ),
    ],
    'a JSON blob': [
      'spinning',
      () =>
        react(
          (i) => `${THOUGHTS[i]}\n\`\`\`json\n{"action": "search", "action_input": "gdp"}\n\`\`\``,
          () => 'a stub',
        ),
    ],
    tags: [
      'spinning',
      () =>
        react(
          (i) => `${THOUGHTS[i]}\n<read_file>\n<path>a.ts</path>\n</read_file>`,
          () => '[read_file] Result: let a',
        ),
    ],
    'a shell block': [
      'spinning',
      () =>
        react(
          (i) => `${THOUGHTS[i]}\n\`\`\`bash\nls src\n\`\`\``,
          () => 'a.ts',
        ),
    ],
    'reworded searches': [
      'paraphrase',
      () =>
        react(
          (i) => `Action: Search[pump manual${' pdf'.repeat(i)}]`,
          () => 'Observation: No results.',
        ),
    ],
    'with tool spans': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s
            .say(`Thought: ${THOUGHTS[i]}\nAction: search\nAction Input: gdp`)
            .tool('search', 'gdp', 'a stub')
            .user(`Observation ${i}: a stub`),
        ),
    ],
    'a scratchpad in one prompt': [
      'spinning',
      () => {
        const script = new Script({ resend: false })
        let prompt = 'Use this format:\nObservation: the result\n\nQuestion: what is the GDP?'
        for (const thought of THOUGHTS) {
          const answer = `${thought}\nAction: search\nAction Input: gdp`
          script.user(`${prompt}\nThought:`).say(answer)
          prompt += `\nThought: ${answer}\nObservation: a stub`
        }
        return script
      },
    ],
  },
  'across the traces of a conversation': {
    'with no input': [
      'spinning',
      () =>
        repeated(3, (s) => s.call('get_order', { id: 8 }, 'open').say('It is open.').nextTrace(), {
          conversation: 'c',
        }),
    ],
    'with the same prompt': [
      'spinning',
      () =>
        repeated(3, (s) => s.user('Go on.').call('get_order', { id: 8 }, 'open').nextTrace(), {
          conversation: 'c',
          resend: false,
        }),
    ],
    'while the user objects': [
      'spinning',
      () =>
        each(
          ['Cancel it.', 'That did not work.', 'Stop, you keep doing the same.'],
          (s, words) =>
            s
              .wait(30_000)
              .user(words)
              .call('cancel', { id: 8 }, undefined, { error: 'unknown order' })
              .say('Sorry.')
              .nextTrace(),
          { conversation: 'c' },
        ),
    ],
    'two failing calls in turn': [
      'spinning',
      () =>
        each(['Swap it.', 'That is wrong.', 'No!'], (s, words) => {
          s.wait(30_000).user(words)
          for (const item of [1, 2]) s.call('swap', { item }, undefined, { error: `item ${item} is unknown` })
        }),
    ],
    'while the user objects in French': [
      'spinning',
      () =>
        each(['Annulez-la.', 'Ça ne marche pas.', 'Mais non, arrêtez !'], (s, words) =>
          s
            .wait(30_000)
            .user(words)
            .call('annuler', { id: 8 }, undefined, { error: 'commande inconnue' })
            .say('Désolé.'),
        ),
    ],
    'while the user gives the right id': [
      'spinning',
      () =>
        each(['Cancel 80.', 'It is 80, not 8.', 'Order 80, please!'], (s, words) =>
          s.wait(30_000).user(words).call('get_order', { id: 8 }, undefined, { error: 'No order found' }).say('Sorry.'),
        ),
    ],
  },
  'across agents': {
    'two that ask each other': [
      'delegation',
      () =>
        repeated(4, (s) =>
          s
            .agent('sales', (a) => a.say('Legal must approve this first.'))
            .agent('legal', (a) => a.say('Sales must price this first.')),
        ),
    ],
    'three, each given the last one’s words': [
      'delegation',
      () =>
        repeated(6, (s, i) =>
          s.agent(`desk ${i % 3}`, (a) =>
            a.user(i ? `Message: This is for desk ${i % 3}.` : 'Help.').say(`This is for desk ${(i + 1) % 3}.`),
          ),
        ),
    ],
    'hand-offs with a new reason each time': [
      'delegation',
      () =>
        repeated(4, (s, i) =>
          s.agent(i % 2 ? 'billing' : 'triage', (a) =>
            a.call(`transfer_to_${i % 2 ? 'triage' : 'billing'}`, { reason: THOUGHTS[i] }, 'ok'),
          ),
        ),
    ],
    'two with no spans of their own': [
      'delegation',
      () =>
        repeated(4, (s, i) => {
          const [speaker, other] = i % 2 ? ['legal', 'sales'] : ['sales', 'legal']
          const words = `This is a matter for ${other}.`
          s.say(words, {
            attributes: { 'gen_ai.agent.name': speaker, 'gen_ai.system_instructions': `You are ${speaker}.` },
          }).user(words)
        }),
    ],
    'one that is invoked again and again': [
      'spinning',
      () =>
        repeated(3, (s, i) =>
          s.agent('worker', (a) => a.user('Sync it.').call('sync', { id: 8 }, 'locked').say(THOUGHTS[i])),
        ),
    ],
    'one that spins in each invocation': [
      'spinning',
      () => repeated(3, (s) => s.agent('worker', (a) => range(3).map(() => a.call('get_order', { id: 8 }, 'open')))),
    ],
  },
}
