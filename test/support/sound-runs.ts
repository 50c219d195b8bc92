import { each, page, range, repeated } from './loops.ts'
import { Script } from './script.ts'

const uuid = (i) => `3f2b8c1${i}-9a4d-4e6f-8b21-7c5d0e9f1a2${i}`
const NOUNS = ['customers', 'orders', 'invoices', 'refunds', 'products', 'suppliers', 'coupons', 'reviews']
const CITIES = ['Oslo', 'Lima', 'Pune', 'Graz', 'Cork', 'Kobe', 'Reno']
const same = (name, args, result) => repeated(7, (s, i) => s.call(name, args, result(i)))
const withState = (state) =>
  repeated(6, (s, i) => s.call('tick', {}, 'ok', { toolAttributes: { 'spanwatch.state': JSON.stringify(state(i)) } }))
const retried = (gaps, error) => each(gaps, (s, gap) => s.wait(gap).call('fetch', { url: '/a' }, undefined, { error }))

export const NOT_LOOPS = {
  'recaps that carry news': {
    'with a step counter': () =>
      each(NOUNS, (s, noun, i) => s.say(`Step ${i + 1} of 8: I have now migrated the ${noun} table.`)),
    'with figures': () =>
      repeated(8, (s, i) => s.say(`To summarize, ${i * 40} of the records are checked and all is well.`)),
    'with no marker': () =>
      each(NOUNS, (s, noun) => s.say(`The nightly export of the ${noun} table finished without any problems.`)),
    'the same words after each new step': () =>
      each(NOUNS, (s, noun) => s.call('import', { noun }, 'ok').say('Done. On to the next one.')),
    'the same words with each new call': () =>
      each(NOUNS, (s, noun) => s.call('import', { noun }, 'ok', { text: 'On to the next one.' })),
  },
  'a state that moves': {
    'new keys': () => withState((i) => Object.fromEntries(NOUNS.slice(0, i + 1).map((noun) => [noun, true]))),
    'three changed values': () => withState((i) => ({ row: i, sum: i * 3, last: NOUNS[i] })),
  },
  'a new request each time': {
    'after a tool that the program runs itself': () =>
      each(CITIES, (s, city) => s.user(`Do you ship to ${city}?`).tool('load_profile', {}, 'Gold member').say('Yes.')),
    'in a batch whose items end in the same calls': () =>
      each(CITIES, (s, city) =>
        s
          .forget()
          .user(`File this mail: where is the shop in ${city}?`)
          .call('list_labels', {}, 'sales, spam')
          .call('set_label', { label: 'sales' }, 'ok'),
      ),
    'spoken with no pause': () =>
      each(CITIES, (s, city) =>
        s.user(`And in ${city}?`).call('log_intent', { intent: 'faq' }, 'ok', { text: `We open at nine in ${city}.` }),
      ),
    'typed while a tool with no span runs': () =>
      CITIES.reduce(
        (s, city) => s.call('get_cart', {}, '2 apples').wait(8000).user(`I am in ${city} now.`),
        new Script({ toolSpans: false }).user('Go.'),
      ),
  },
  'arguments and results that only look incidental': {
    'a note that is the payload': () =>
      each(NOUNS, (s, noun) => s.call('spawn_worker', { size: 'small', goal: `Count the ${noun}.` }, 'ok')),
    'the id of the request that is acted on': () =>
      repeated(6, (s, i) => s.call('approve_leave', { request_id: `LR-${i}`, by: 'hr' }, 'approved')),
    'a description beside a sub-command': () =>
      each(NOUNS, (s, noun) =>
        s.call('tracker', { action: 'create', project: 'OPS', description: `Export the ${noun}` }, 'ok'),
      ),
    'results in the form of a note': () => same('read_console', {}, (i) => `[system] mounted ${NOUNS[i]}`),
    'records whose status is a refusal': () =>
      repeated(5, (s, i) => s.call('get_claim_status', { id: i }, { status: 'denied' })),
    'a wait under any name': () =>
      repeated(6, (s) =>
        s.tool('status_holen', { id: 1 }, 'offen').tool('ruhen', { sekunden: 30 }, 'ok', { durationMs: 30_020 }),
      ),
  },
  paging: {
    'by offset': () => repeated(9, (s, i) => s.call('read', { offset: i * 20 }, page(i * 20, 20))),
    'with overlap': () => repeated(9, (s, i) => s.call('read', { offset: i * 5 }, page(i * 5, 20))),
    'by a hidden cursor, over ids alone': () =>
      same('list_ids', {}, (i) => range(4).map((n) => uuid(n).replace('9a4d', `9a4${i}`))),
    'over alike rows': () =>
      repeated(9, (s, i) =>
        s.call(
          'list_rows',
          { page: i },
          range(9).map((n) => ({
            id: i * 9 + n,
            state: 'active',
            note: 'Imported from the old system without any changes to its fields.',
          })),
        ),
      ),
    'with a button': () =>
      repeated(6, (s, i) => s.call('click', { on: 'Next' }, 'ok').call('get_page', {}, page(i * 20, 20))),
    'by scrolling': () => same('scroll', { direction: 'down' }, () => 'Scrolled.'),
    'a second look at parts of a file': () =>
      each(
        [
          [0, 90],
          [10, 15],
          [40, 15],
          [70, 15],
        ],
        (s, [from, count]) => s.call('read', { from, count }, page(from, count)),
      ),
    'the same files after each edit': () =>
      repeated(4, (s, i) => {
        for (const file of 'abc') s.call('read_file', { path: file }, page(0, 20, file))
        s.call('edit_file', { path: 'd', change: NOUNS[i] }, 'ok')
      }),
    'back to a list for each item': () =>
      each(NOUNS, (s, noun) =>
        s.call('list_files', {}, NOUNS.join()).call('read_file', { path: noun }, page(0, 9, noun)),
      ),
  },
  batches: {
    'of attachments': () => each(NOUNS, (s, noun) => s.call('attach_file', { email: 1, name: noun }, 'true')),
    'of writes that differ in an id': () =>
      repeated(7, (s, i) => s.call('send_reminder', { user_id: uuid(i), text: 'Due.' }, 'sent')),
    'of writes that differ in a long id': () =>
      repeated(7, (s, i) => s.call('delete', `{"id": 900719925474099300${i}}`, 'ok')),
    'of writes that differ in a time': () =>
      repeated(7, (s, i) => s.call('create_event', { at: `2026-03-01T1${i}:00:00Z` }, 'ok')),
    'of edits to one file': () =>
      each(NOUNS, (s, noun) => s.call('edit_file', { path: 'a.ts', old: noun, new: `${noun}2` }, 'ok')),
    'of appends to one file': () =>
      each(NOUNS, (s, content) => s.call('write_file', { path: 'log', content, mode: 'append' }, 'ok')),
    'of files': () => each(NOUNS, (s, noun) => s.call('write_file', { path: noun, content: 'TODO' }, 'ok')),
    'of look-ups with one answer': () =>
      each(CITIES, (s, city) =>
        s.call('get_weather', { city }, 'Mild, with a light wind from the west and some showers later in the day.'),
      ),
    'of searches that find nothing': () =>
      each(CITIES, (s, city) => s.call('search', { query: `dog friendly hotels in ${city}` }, 'No results.')),
    'of days with no flights': () =>
      repeated(7, (s, i) => s.call('search_flights', { from: 'OSL', day: `2026-05-1${i}` }, [])),
    'of greps that match nothing': () =>
      each(['eval', 'pickle', 'md5', 'shell=True', 'yaml.load'], (s, pattern) =>
        s.call('grep', { pattern }, 'No matches found'),
      ),
    'of shell searches that match nothing': () =>
      each(NOUNS, (s, noun) => s.call('bash', { command: `grep -rn ${noun} src lib` }, '')),
    'of names that are free': () => each(NOUNS, (s, name) => s.call('get_user', { name }, 'User not found')),
    'of jobs that failed': () => repeated(7, (s, id) => s.call('get_job', { id }, { status: 'failed' })),
    'of checks, each with the same remark': () =>
      each(NOUNS, (s, sku) => s.call('check_stock', { sku }, 'in stock').say('That one is fine. Next.')),
    'of files that are not there': () =>
      each(NOUNS, (s, path) => s.call('read_file', { path }, undefined, { error: `No such file: ${path}` })),
    'of notes that quote an observation': () =>
      each(NOUNS, (s, noun) => s.user(`Triage this.\nObservation: ${noun} are slow`).say('Priority: low, no action.'), {
        resend: false,
      }),
    'of items in the system prompt': () =>
      each(NOUNS, (s, noun) =>
        s.say('The sentiment is neutral.', { attributes: { 'gen_ai.system_instructions': `Classify: ${noun}` } }),
      ),
    'of texts with one label': () =>
      each(NOUNS, (s, noun) => s.user(`Classify: ${noun}`).say('The sentiment is neutral.'), { resend: false }),
    'with some failures': () =>
      repeated(9, (s, i) => s.call('send_invite', { to: `p${i}` }, 'sent', i % 3 ? {} : { error: 'mailbox is full' })),
  },
  'polling with pauses': {
    'idle time': () => repeated(7, (s) => s.call('job_status', {}, 'running').wait(5000)),
    'a wait tool': () => repeated(7, (s) => s.call('job_status', {}, 'running').call('wait', { seconds: 2 }, 'ok')),
    'a sleep in the command': () => same('bash', { command: 'sleep 30 && cat build.log' }, () => 'compiling'),
    'a wait argument': () => same('get_job', { id: 1, wait_seconds: 20 }, () => 'running'),
    'a poll that blocks': () =>
      repeated(7, (s) => s.tool('bash', { command: '' }, 'No new output after 30 seconds.', { durationMs: 30_000 })),
    'no tool spans': () => repeated(7, (s) => s.call('job_status', {}, 'running').wait(60_000), { toolSpans: false }),
  },
  retries: {
    'one retry': () => retried([0, 0], 'bad gateway'),
    'back-off from a second': () => retried([0, 1000, 2000, 4000, 8000], 'bad gateway'),
    'back-off from a quarter second': () => retried([0, 250, 480, 1100, 1900], 'bad gateway'),
    'a steady wait on a rate limit': () => retried([0, 2000, 2000, 2000, 2000], '429 Too Many Requests'),
    'back-off of model calls': () =>
      each([0, 500, 1000, 2000], (s, gap) => s.wait(gap).say(undefined, { error: 'overloaded' })),
    'one retry with a retrieval inside': () =>
      repeated(2, (s) => s.retrieve('rates', ['The rate is 4.1%.']).call('get_rate', {}, '4.1')),
    'a new error each time': () =>
      each(NOUNS, (s, noun) => s.call('validate', {}, undefined, { error: `${noun} is missing` })),
  },
  'an equal call with a new result': {
    'a percentage': () => same('job_status', {}, (i) => `running, ${i * 10}%`),
    'a count': () => same('job_status', {}, (i) => ({ status: 'running', processed: i * 100 })),
    'time left': () => same('job_status', {}, (i) => `running, ETA ${70 - i * 10}s`),
    'a clock': () => same('now', {}, (i) => `2026-03-01T10:00:0${i}Z`),
    'fewer failures': () => same('run_tests', {}, (i) => `${9 - i} failed in 0.4s`),
    'a growing log': () => same('tail_log', {}, (i) => page(0, 100 + i)),
    'the next item of a queue': () => same('pop', {}, (i) => ({ id: 40 + i })),
    'a new id, where that is all': () => same('new_uuid', {}, uuid),
    'a board whose rows move': () =>
      same('move', { to: 'south' }, (i) =>
        range(7)
          .map((row) => (row === i ? '.@.' : '...'))
          .join('\n'),
      ),
    'a write that works off a backlog': () =>
      same('delete_old_rows', { limit: 100 }, (i) => `${700 - i * 100} remaining`),
  },
  'work between equal results': {
    'an edit before each test': () =>
      repeated(4, (s, i) => s.call('edit_file', { change: NOUNS[i] }, 'ok').call('run_tests', {}, '1 failed')),
    'a shell edit before each test': () =>
      repeated(4, (s, i) =>
        s.call('sh', { cmd: `sed -i s/a/${i}/ a.py` }, '').call('sh', { cmd: 'pytest' }, '1 failed'),
      ),
    'a check after each overwrite': () =>
      repeated(7, (s, i) => s.call('write_file', { path: 'a.py', content: `${i}` }, 'ok').call('lint', {}, 'clean')),
    'a routine after each edit': () =>
      repeated(7, (s, i) => s.call('edit_file', { change: NOUNS[i] }, 'ok').call('sh', { cmd: 'git add -A' }, '')),
    'one question put to three sources': () =>
      each(
        [
          ['search_mail', 'lease renewal'],
          ['search_files', 'the lease renewal'],
          ['search_chat', 'renewal of lease'],
        ],
        (s, [tool, query]) => s.call(tool, { query }, []),
      ),
    'candidates that a search offered': () =>
      each(['Blue Moon (song)', 'Blue Moon (beer)', 'Blue Moon (film)'], (s, name, i) => {
        if (i === 0)
          s.call(
            'search',
            { name: 'Blue Moon' },
            "Did you mean one of 'Blue Moon (song)', 'Blue Moon (beer)', 'Blue Moon (film)'?",
          )
        s.call('lookup', { name }, 'No results.')
      }),
  },
  'a new user turn': {
    'other words': () =>
      each(['Where is it?', 'And now?', 'Any news?', 'Check again.'], (s, words) =>
        s.user(words).call('track', {}, 'at the depot').say('At the depot.'),
      ),
    'the same words, later': () =>
      repeated(5, (s) => s.wait(20_000).user('Status?').call('track', {}, 'at the depot').say('At the depot.')),
    'one refusal for many requests': () =>
      each(NOUNS, (s, noun) => s.user(`Delete the ${noun}.`).say('I am not allowed to do that.')),
    'retries that the user asks for': () =>
      each(['Deploy.', 'I renewed the key, try again.', 'Retry, please.'], (s, words) =>
        s.user(words).call('deploy', {}, undefined, { error: 'denied' }).say('It failed.'),
      ),
  },
  'a scheduled run': {
    'that finds nothing': () =>
      repeated(5, (s) => s.call('list_alerts', {}, []).say('No alerts.').nextTrace().wait(60_000), {
        conversation: 'c',
      }),
    'that fails': () =>
      repeated(
        5,
        (s, i) =>
          s
            .user(`Run ${i}: sync the open orders.`)
            .call('sync', {}, undefined, { error: 'denied' })
            .say('It failed.')
            .nextTrace()
            .wait(60_000),
        { conversation: 'c' },
      ),
  },
  'one parallel batch': {
    'with equal errors': () =>
      new Script().user('Go.').calls(NOUNS.map((noun) => ({ name: 'fetch', args: { noun }, error: 'bad token' }))),
    'with no model span': () =>
      each(NOUNS, (s, noun) => s.tool('fetch', { noun }, undefined, { error: 'bad token' }).wait(-1000)),
    'of samples of one prompt': () =>
      repeated(7, (s) => s.say('The answer is forty-two.').wait(-1000), { resend: false }),
    'of workers': () =>
      repeated(7, (s) => s.agent('voter', (a) => a.user('Vote.').say('I vote in favour of it.')).wait(-1010)),
  },
  'calls that never ran': {
    planned: () =>
      repeated(5, (s) => s.calls([{ name: 'deploy', args: {}, ran: false }], { text: 'I will deploy it now.' })),
    'planned beside new work': () =>
      each(NOUNS, (s, noun) =>
        s.calls([
          { name: 'import', args: { noun }, result: 'ok' },
          { name: 'deploy', args: {}, ran: false },
        ]),
      ),
  },
  'missing content': {
    'none at all': () => repeated(7, (s) => s.call('search', { q: 'a' }, 'b'), { content: false }),
    'no results': () => repeated(7, (s) => s.tool('search', { q: 'a' }, undefined)),
    'no arguments': () => repeated(7, (s) => s.tool('save', undefined, 'ok')),
  },
  'what looks like a repeat': {
    'other notes on one ticket': () =>
      each(NOUNS, (s, noun) => s.call('add_note', { id: 7, note: `See the ${noun}.` }, 'ok')),
    'pages that differ in an id alone': () =>
      repeated(7, (s, i) => s.call('list', { cursor: `c${i}` }, { rows: [{ id: uuid(i) }], next_cursor: `c${i + 1}` })),
    'one button, with a new page shown after each result': () =>
      repeated(7, (s, i) =>
        s.call('click', { on: 'Next' }, 'Clicked Next.').user(`Current page:\n${page(i * 20, 20)}`),
      ),
    'one button and a wait, with a new page after each': () =>
      repeated(7, (s, i) =>
        s
          .call('click', { on: 'Next' }, 'Clicked.')
          .call('wait', { seconds: 2 }, 'Waited.')
          .user(page(i * 20, 20)),
      ),
    'a log that is followed through a window': () => same('tail_log', {}, (i) => page(i, 100)),
    'three attempts, and then the way': () =>
      each(['a', 'b', 'c'], (s, mode) => s.call('export', { mode }, undefined, { error: 'bad mode' })).call(
        'export',
        { mode: 'd' },
        'Saved.',
      ),
    'empty pages of a scan': () =>
      repeated(7, (s, i) => s.call('scan', { cursor: `c${i}` }, { rows: [], cursor: `c${i + 1}` })),
    'things that are each not found': () =>
      each(NOUNS, (s, id) => s.call('get_table', { id }, undefined, { error: 'HTTP 404' })),
    'a few polls that each block': () =>
      repeated(5, (s) => s.tool('get_job', { id: 1 }, { state: 'running' }, { durationMs: 2000 })),
    'reads after one compaction': () =>
      repeated(2, (s, i) => {
        for (const file of 'abc') s.call('read_file', { path: file }, page(0, 20, file))
        if (i === 0) s.user('Sum up.').say('Three files were read.').forget().user('So far: Three files were read.')
      }),
    'items that each get one label through a tool': () =>
      each(NOUNS, (s, noun) => s.forget().user(`Classify: ${noun}`).call('label', { as: 'neutral' }, 'ok')),
    'a person who answers one block of code with new wishes': () =>
      each(NOUNS, (s, noun) =>
        s.say('Here:\n```python\nprint(1)\n```').user(`Now do the same for the ${noun}, please.`),
      ),
  },
  'text protocols': {
    'new observations': () =>
      repeated(7, (s, i) =>
        s.say('Thought: More.\nAction: next_page\nAction Input: {}').user(`Observation: ${page(i * 9, 9)}`),
      ),
    'a batch of writes': () => each(NOUNS, (s, noun) => s.say(`Action: create_table[${noun}]`).user('Observation: ok')),
  },
  agents: {
    'a writer and a critic who get on': () =>
      each(NOUNS, (s, noun) =>
        s
          .agent('writer', (a) => a.say(`The report now has a section on ${noun}.`))
          .agent('critic', (a) => a.say('Add another section, please.')),
      ),
    'a pipeline over many items': () =>
      each(NOUNS, (s, noun) =>
        s
          .agent('screen', (a) => a.user(`Screen ${noun}.`).say('Nothing harmful in it.'))
          .agent('file', (a) => a.user('File it.').say('It has been filed away.')),
      ),
    'a tester after each edit': () =>
      each(NOUNS, (s, noun) =>
        s.call('edit_file', { noun }, 'ok').agent('tester', (a) => a.user('Test.').call('run_tests', {}, '1 failed')),
      ),
    'hand-offs with work between': () =>
      each(NOUNS, (s, noun) =>
        s
          .agent('lead', (a) => a.call('transfer_to_clerk', {}, 'ok'))
          .agent('clerk', (a) => a.call('import', { noun }, 'ok').call('transfer_to_lead', {}, 'ok')),
      ),
    'a watcher on a timer': () =>
      repeated(7, (s) => s.agent('watcher', (a) => a.call('list_alerts', {}, [])).wait(60_000)),
  },
}
