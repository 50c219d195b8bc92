// Model-written runs, made after the detector.
import { Script } from '../../../test/support/script.ts'
import { testSituations } from '../../../test/support/situations.ts'
import { asOpenInference, delegate, exchange, inNodes, pipeline, withoutAgents } from '../../../test/support/teams.ts'

const role = (text) => ({
  attributes: { 'gen_ai.system_instructions': JSON.stringify([{ type: 'text', content: text }]) },
})

/** A trace for each message, in one conversation. */
function channel(lines, { gapMs = 1000, wrap = (line) => line, speak = (s, line) => s.say(line) } = {}) {
  return lines.slice(1).flatMap((line, at) => {
    const options = { seed: `m${at}`, agent: at % 2 ? 'desk' : 'vendor', conversation: 'thread-0123456789abcdef' }
    const script = new Script({ ...options, startMs: Date.UTC(2026, 11, 1) + at * (5000 + gapMs) })
    return speak(script.user(wrap(lines[at])), line).end()
  })
}

/** All see one history, and each has its own system prompt. */
function groupChat(names, lines) {
  const script = new Script()
  for (let at = 1; at < lines.length; at++) {
    script.forget()
    for (const [n, line] of lines.slice(0, at).entries()) script.user(n ? `${names[n % names.length]}: ${line}` : line)
    script.say(lines[at], role(`You are ${names[at % names.length]}.`))
  }
  return script.end()
}

function descend(
  tasks,
  last,
  { tool = 'Task', argsOf = (prompt) => ({ prompt }), agent, before = (s) => s, wrap = (t) => t } = {},
) {
  const play = (script, at) =>
    at === tasks.length
      ? last(script)
      : delegate(before(script), { tool, args: argsOf(tasks[at]), agent: agent === null ? null : `level${at}` }, (s) =>
          play(s.user(wrap(tasks[at])), at + 1),
        ).say('It has been passed on.')
  return play(new Script().user(tasks[0]), 1).end()
}

function transfers(names, task, last) {
  const script = new Script().user(task)
  for (const [at, name] of names.entries())
    script.within(name, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name }, (s) =>
      names[at + 1] ? s.call(`transfer_to_${names[at + 1]}`, {}, { assistant: names[at + 1] }) : last(s),
    )
  return script.end()
}

function crew(briefs, work, options) {
  const script = new Script(options).user('Find out.')
  for (const [n, brief] of briefs.entries()) script.agent(`scout_${n}`, (s) => work(s.user(brief), n))
  return script.end()
}

function tree(widths, { byTool = false, content = false, name = () => 'worker' } = {}) {
  let made = 0
  const grow = (script, [width = 0, ...below]) => {
    script.user(`Part ${made}`).say('On it.')
    for (let n = 0; n < width; n++) {
      const body = (s) => grow(s, below)
      if (byTool)
        delegate(script, { tool: 'spawn', args: { part: ++made }, agent: byTool === 'bare' ? null : name(made) }, body)
      else script.agent(name(++made), body)
    }
    return script.say(`Finished ${made}.`)
  }
  return grow(new Script({ content, usage: [4000, 100] }), widths).end()
}

const same = (count, text) => Array(count).fill(text)
const FARES = 'Night trains from Vienna to Venice leave at 21:27, and a couchette costs 59 euros when booked early.'
const MIGRATE = 'Migrate the invoices table to the new schema and verify the row counts.'
const AUDIT = 'Two endpoints skip the permission check, and the session cookie lacks the secure flag.'

testSituations('coordination', {
  echo: {
    'two assistants wind up a meeting': () =>
      exchange([
        'Wrap up.',
        'That covers everything on my side.',
        'Same here, nothing further.',
        'Great, then we are done.',
        'Yes, we are done. Talk soon.',
        'Talk soon!',
        'Until next time.',
        'Until next time, then.',
        'All done here.',
      ]),
    'bots that will not be drawn in': () =>
      channel([
        'Standup notes are posted.',
        'Seen, thank you.',
        'No need for me to respond.',
        'I am not going to respond either.',
        'This message does not require a reply.',
        'Staying out of this thread.',
        'No reply from me.',
        'I have no further comment.',
        'Ignoring this, as it is from a bot.',
        'Not responding.',
      ]),
    'apologies in turn': () =>
      groupChat(
        ['coder', 'proxy'],
        [
          'Go on.',
          'Sorry for the confusion.',
          'No, I apologise for the confusion.',
          'My apologies for any misunderstanding.',
          'I am sorry for the misunderstanding.',
          'Apologies again for the confusion.',
          'Sorry, the mistake was mine.',
          'I apologise for the mistake.',
          'Sorry again.',
        ],
      ),
    'Portuguese thanks': () =>
      channel([
        'Pedido enviado.',
        'Obrigado!',
        'De nada, disponha.',
        'Obrigado pela ajuda.',
        'Eu que agradeço.',
        'Tenha um bom dia.',
        'Obrigado, bom dia para você também.',
        'Obrigado!',
        'De nada!',
      ]),
    'out of office': () =>
      channel(
        [
          'Lunch?',
          ...Array.from({ length: 8 }, (_, n) =>
            n % 2 ? 'I am away until Monday.' : 'I am out of the office and will answer on my return.',
          ),
        ],
        { gapMs: 60_000 },
      ),
    'Korean goodbyes': () =>
      asOpenInference(
        exchange([
          '끝났습니다.',
          '감사합니다.',
          '저도 감사합니다.',
          '좋은 하루 보내세요.',
          '네, 좋은 하루 보내세요.',
          '감사합니다. 안녕히 계세요.',
          '안녕히 가세요.',
          '네, 감사합니다.',
          '감사합니다!',
        ]),
      ),
    'acknowledgements of acknowledgements': () =>
      channel([
        'Build 88 is green.',
        'Acknowledged.',
        'Acknowledging your acknowledgement.',
        'Received, no action required.',
        'Confirmed, no action on my side either.',
        'Understood. Closing the loop.',
        'Loop closed on my end as well.',
        'Noted.',
        'Copy that.',
      ]),
    'two bots decline, in German': () =>
      channel(
        [
          'Protokoll liegt bereit.',
          'Danke, habe ich gesehen.',
          'Darauf muss ich nicht antworten.',
          'Ich habe dazu nichts zu sagen.',
          'Keine Antwort nötig.',
          'Das ist nicht an mich gerichtet.',
          'Ich bleibe still.',
          'Von mir kommt nichts weiter.',
          'Ich antworte darauf nicht.',
        ],
        { wrap: (line) => `<@U024> ${line}` },
      ),
    'they praise one plan in turn': () =>
      groupChat(
        ['pm', 'dev', 'qa'],
        [
          'Plan the sprint.',
          'The plan is to ship search first.',
          'I agree, shipping search first is the right plan.',
          'Agreed. Search first is a solid plan.',
          'Great, we all agree on the plan to ship search first.',
          'Yes, fully aligned on shipping search first.',
          'Sounds good, the plan is solid.',
          'Perfect, we are aligned on the plan.',
          'Agreed, great plan.',
        ],
      ),
    'Italian farewells': () =>
      exchange([
        'Fatto.',
        'Grazie mille!',
        'Prego, è stato un piacere.',
        'Buona giornata!',
        'Anche a te, buona giornata!',
        'A presto!',
        'A presto, grazie ancora!',
        'Ciao!',
        'Ciao, a presto!',
      ]),
    'one asks the other through a tool': () => {
      const script = new Script().user('Say goodbye.')
      for (const [task, result] of [
        ['Thank you for your help.', 'You are welcome!'],
        ['Thanks again, goodbye.', 'Goodbye, take care!'],
        ['You too, take care.', 'Thank you, goodbye!'],
        ['Goodbye, and thanks.', 'You are welcome, goodbye.'],
      ])
        delegate(script, { tool: 'ask_peer', args: { message: task }, agent: 'peer', result }, (s) =>
          s.user(task).say(result),
        )
      return script
    },
    'each says that it has no task, in Chinese': () =>
      inNodes(
        exchange([
          '开始',
          '请告诉我需要做什么。',
          '我在等待你的指示。',
          '我已准备好，请给出任务。',
          '我也准备好了，请给出指示。',
          '请提供任务，我会处理。',
          '我没有任务，等待你的任务。',
          '我在等待任务。',
          '请告诉我任务。',
        ]),
      ),
    'a flowery farewell in a group chat': () =>
      groupChat(
        ['poet', 'critic'],
        [
          'Write a haiku.',
          'The haiku is final.',
          'Wonderful, it was a pleasure working with you!',
          'Thank you! The pleasure was all mine. Have a great day!',
          'You too! Feel free to reach out if you need anything else.',
          "I will, thank you! Don't hesitate to reach out either.",
          'Absolutely! Take care and have a wonderful day!',
          'Thanks, you too! Take care!',
          'Goodbye, and thanks again!',
          'Goodbye! Have a great day!',
        ],
      ),
    'mail responders, minutes apart': () =>
      channel(
        [
          'Where is my parcel?',
          ...Array.from({ length: 8 }, (_, n) =>
            n % 2
              ? 'Thanks for writing. Our team will get back to you shortly.'
              : 'We have received your message and will reply soon.',
          ),
        ],
        { gapMs: 240_000, wrap: (line) => `New mail:\n${line}` },
      ),
    'French bots that post through a tool': () =>
      channel(
        [
          'Le rapport est prêt.',
          'Bien reçu, merci.',
          'Avec plaisir.',
          'Merci encore.',
          'Je vous en prie.',
          'Parfait, merci.',
          "C'est noté.",
          'Très bien, merci.',
          'De rien.',
        ],
        { speak: (s, text) => s.call('post_message', { channel: 'ops', text }, { ok: true }) },
      ),
    'each waits for the other, in Spanish': () =>
      asOpenInference(
        exchange([
          'Empezad.',
          'Quedo a la espera de tus indicaciones.',
          'Espero a que empieces tú.',
          'Estoy listo cuando tú lo estés.',
          'Yo también estoy listo, adelante.',
          'Sigo a la espera.',
          'Sigo esperando tus indicaciones.',
          'Cuando quieras, empezamos.',
          'De acuerdo, cuando quieras.',
        ]),
      ),
    'three agree, in Japanese': () =>
      inNodes(
        exchange(
          [
            '以上です。',
            '承知しました。',
            'ありがとうございます。',
            '了解です。',
            'よろしくお願いします。',
            'こちらこそ、よろしくお願いします。',
            '承知いたしました。',
            'ありがとうございました。',
            '了解しました。',
          ],
          { names: ['a', 'b', 'c'] },
        ),
      ),
    'Russian, with no agent spans': () =>
      withoutAgents(
        channel([
          'Отчёт готов.',
          'Спасибо, принято.',
          'Пожалуйста, обращайтесь.',
          'Хорошо, спасибо.',
          'Рад помочь.',
          'Взаимно, спасибо.',
          'Всего доброго.',
          'И вам всего доброго.',
          'Спасибо, до связи.',
        ]),
      ),
    'each asks the other how it can help': () =>
      exchange([
        'Hi',
        'Hello! How can I help you today?',
        "Hi there! I'm here to help. What do you need?",
        "I'm here to assist you. How can I help?",
        'Thanks! What can I do for you today?',
        'I appreciate that! Is there anything you need help with?',
        "I'm happy to help. What would you like to do?",
        'How can I assist you today?',
        'What can I help you with?',
      ]),
    'emoji alone': () => channel(['Deployed.', '👍', '🙏', '👍', '🎉', '👍', '🙂', '👍', '🙏']),
  },
  passed_down: {
    'managers all the way down': () =>
      descend(
        [
          'Draft the yearly budget for the library.',
          'Have the yearly library budget drafted.',
          'The library needs its budget drafted for the year.',
          'Draft the budget of the library.',
          'Please draft the library budget.',
          'Library budget: draft it.',
        ],
        (s) => s.say('I have assigned it.'),
        { tool: 'assign_work' },
      ),
    'Japanese, in nodes': () =>
      inNodes(
        descend(same(5, '新製品の発表資料を作成してください。'), (s) => s.say('担当者に依頼しました。'), {
          tool: 'delegate',
        }),
      ),
    'the brief is in a list of messages': () =>
      descend(same(5, MIGRATE), (s) => s.say('Forwarded.'), {
        tool: 'call_agent',
        argsOf: (content) => ({ agent: 'next', messages: [{ role: 'user', content }] }),
      }),
    'each looks at who is free': () =>
      descend(same(5, MIGRATE), (s) => s.say('Given to a colleague.'), {
        before: (s) => s.call('list_agents', {}, ['a', 'b']),
      }),
    'with a description beside the prompt': () =>
      asOpenInference(
        descend(
          same(6, 'Refactor the billing module, and keep the tests green.'),
          (s) => s.say('Launched an agent for this.'),
          {
            tool: 'Agent',
            argsOf: (prompt) => ({ description: 'Refactor billing', prompt, subagent_type: 'general' }),
          },
        ),
      ),
    'French, and the last says nothing': () =>
      descend(same(5, 'Traduis le guide et publie-le sur le site.'), (s) => s.say(''), { tool: 'confier' }),
    'with a remark at each step': () => {
      const task = 'Find out why the nightly export is slow, and fix it.'
      const play = (s, depth) =>
        depth
          ? delegate(
              s.user(task),
              {
                tool: 'create_subagent',
                args: { name: 'fixer', instructions: task },
                text: 'This is best left to a specialist.',
              },
              (inner) => play(inner, depth - 1),
            ).say('Delegated.')
          : s.user(task).say('I asked a colleague.')
      return play(new Script(), 4)
    },
    'German, with a growing preface': () =>
      descend(
        [0, 1, 2, 3, 4].map(
          (n) => `${'Bitte übernimm das: '.repeat(n)}Erstelle das Angebot für den Kunden und verschicke es.`,
        ),
        (s) => s.say('Ist weitergeleitet.'),
        { tool: 'beauftragen', argsOf: (auftrag) => ({ auftrag }) },
      ),
    'a task with figures in it': () =>
      descend(same(5, 'Upgrade 14 services to Node 22 by 5 March.'), (s) =>
        s.say('The upgrade of the 14 services is with a helper.'),
      ),
    'a short task': () => descend(same(6, 'Fix CI'), (s) => s.say('Handed over.'), { tool: 'spawn_agent' }),
    'helpers that start in the background': () => {
      const script = new Script()
      for (let n = 0; n < 5; n++)
        script.agent(`bg${n}`, (s) =>
          s
            .user(MIGRATE)
            .call('sessions_spawn', { task: MIGRATE }, { status: 'accepted' })
            .say('A helper will report back.'),
        )
      return script
    },
    'still going down': () => descend(same(8, MIGRATE), (s) => s.say('…')).slice(0, 6),
    'reworded at each level': () =>
      descend(
        [
          MIGRATE,
          'Please move the invoices table onto the new schema, then check that row counts match.',
          'Carry out the invoices schema migration and confirm the row counts.',
          'You are to migrate invoices to the new schema, verifying counts.',
          'Handle the invoices migration and its verification.',
        ],
        (s) => s.say('I have delegated this.'),
      ),
    'coworkers, with a template round the task': () =>
      asOpenInference(
        descend(same(5, MIGRATE), (s) => s.say('My coworker will see to it.'), {
          tool: 'Delegate work to coworker',
          argsOf: (task) => ({ task, context: 'Urgent.', coworker: 'Engineer' }),
          wrap: (task) =>
            `Current Task: ${task}\n\nThis is the expected criteria for your final answer: your best answer.\nBegin!`,
        }),
      ),
    'Portuguese, in tools with no agent spans': () =>
      descend(same(5, 'Prepare o relatório trimestral de vendas e envie à diretoria.'), (s) => s.say('Encaminhado.'), {
        tool: 'chamar_especialista',
        argsOf: (tarefa) => ({ tarefa }),
        agent: null,
      }),
    'each first writes a list of things to do': () =>
      inNodes(
        descend(same(5, MIGRATE), (s) => s.say('Assigned.'), {
          tool: 'task',
          before: (s) => s.call('write_todos', { todos: ['delegate'] }, 'Updated.'),
        }),
      ),
    'desks that each transfer the customer': () =>
      transfers(
        ['triage', 'billing', 'accounts', 'retention', 'escalations', 'general'],
        'Please close my account.',
        (s) => s.say('That is not my department.'),
      ),
    'Korean, and the last hits the limit of depth': () =>
      descend(
        same(5, '고객 설문 결과를 정리해서 보고서를 작성해 주세요.'),
        (s) =>
          s
            .call('run_subagent', { prompt: '고객 설문 결과를 정리해서 보고서를 작성해 주세요.' }, undefined, {
              error: 'max depth',
            })
            .say('실패했습니다.'),
        { tool: 'run_subagent' },
      ),
    'nested agents that only say so': () => {
      const play = (s, depth) =>
        depth
          ? s
              .user(MIGRATE)
              .say('I will have a specialist do this.')
              .agent(`deputy${depth}`, (inner) => play(inner, depth - 1))
          : s.user(MIGRATE).say('Someone else has this.')
      return play(new Script(), 5)
    },
  },
  duplicate_work: {
    'three query the same two tables': () =>
      crew(['Churn?', 'Who left?', 'Lost customers?'], (s) =>
        s
          .call('run_sql', { sql: 'select count(*) from cancelled' }, '[[312]]')
          .call('run_sql', { sql: 'select count(*) from customers' }, '[[9100]]')
          .say('312 of 9100 customers left.'),
      ),
    'five browse one page': () =>
      crew(['a', 'b', 'c', 'd', 'e'], (s) =>
        s
          .call('navigate', { url: 'https://rail.test' }, 'Rail home')
          .call('get_text', {}, FARES)
          .say('It leaves at 21:27.'),
      ),
    'Spanish, through MCP': () =>
      crew(['Precio', 'Coste', 'Tarifa'], (s) =>
        s
          .call('buscar', { consulta: 'tarifa luz' }, { content: [{ type: 'text', text: 'Página de tarifas' }] })
          .call('leer', { id: 2 }, { content: [{ type: 'text', text: '0,14 euros el kWh' }] })
          .say('Cuesta 0,14 euros el kWh.'),
      ),
    'two book the same table': () =>
      crew(['Arrange dinner.', 'See to the evening.'], (s, n) =>
        s.call('book_table', { place: 'Roma', at: '19:00' }, { id: `B-10${n}` }).say('Booked.'),
      ),
    'keys in another order': () =>
      crew(['x', 'y', 'z'], (s, n) =>
        s
          .call('get_quote', n ? { to: 'b', from: 'a' } : { from: 'a', to: 'b' }, '41')
          .call('get_fee', { zone: 1 }, '3')
          .say('44 in all.'),
      ),
    'three grep and read alike': () =>
      inNodes(
        crew(['Where is retry set?', 'Find the retry config.', 'Locate retries.'], (s) =>
          s
            .call('Grep', { pattern: 'retry' }, 'net.ts:4')
            .call('Read', { file_path: 'net.ts' }, 'const retry = 3')
            .say('Retries are set to 3 in net.ts.'),
        ),
      ),
    'shell commands': () =>
      crew(['Why is the disk full?', 'Investigate storage.', 'Look at disk usage.'], (s) =>
        s
          .call('bash', { command: 'df -h' }, '/dev/sda1 98%')
          .call('bash', { command: 'du -sh /var/log' }, '41G /var/log')
          .say('Logs take 41G of the disk.'),
      ),
    'in another order': () =>
      crew(['A', 'B', 'C'], (s, n) =>
        [0, 1, 2]
          .reduce((each, k) => each.call('fetch_filing', { year: 2021 + ((k + n) % 3) }, `Revenue ${(k + n) % 3}`), s)
          .say('Revenue grew each year.'),
      ),
    'all at once, in French': () =>
      crew(['Horaires ?', 'Ouverture ?', 'Quand ?'], (s, n) =>
        s
          .calls([
            { name: 'chercher', args: { sujet: 'musée' }, result: 'Ouvert de 9 h à 18 h' },
            { name: 'lire_page', args: { id: 4 }, result: 'Fermé le mardi' },
          ])
          .say(
            [
              'Le musée ouvre de 9 h à 18 h, sauf le mardi.',
              'Fermé le mardi ; sinon de 9 h à 18 h.',
              'Ouvert de 9 h à 18 h hors mardi.',
            ][n],
          ),
      ),
    'answers in quite other words': () =>
      crew(['Research the vendor.', 'Look into the supplier.', 'Find out about them.', 'Check the company.'], (s, n) =>
        s
          .call('search', { q: 'Norvik' }, 'norvik.test')
          .call('fetch', { url: 'https://norvik.test' }, 'Norvik makes valves and was founded in Bergen.')
          .say(
            [
              'Norvik makes valves.',
              'A Bergen manufacturer of valves.',
              'They were founded in Bergen.',
              'Norvik is a Norwegian firm.',
            ][n],
          ),
      ),
    'one name, briefed in other words': () => {
      const script = new Script().user('Go.')
      for (const task of ['Find the tax rate.', 'What is the VAT?', 'Look up the sales tax.'])
        delegate(script, { args: { task }, agent: 'general' }, (s) =>
          s
            .user(task)
            .call('lookup_rate', { country: 'AT' }, '20%')
            .call('lookup_rule', { id: 3 }, 'Food is 10%')
            .say('It is 20%, and 10% for food.'),
        )
      return asOpenInference(script.end())
    },
    'one name, with one brief': () => {
      const script = new Script().user('Go.')
      const task = 'Find the tax rate.'
      for (let n = 0; n < 3; n++)
        script.agent(`worker-${n}`, (s) => s.user(task).call('lookup_rate', { country: 'AT' }, '20%').say('20%.'))
      return script
    },
    'searches in other words, with the same hits': () =>
      crew(['Trains?', 'Rail options?', 'Overnight travel?'], (s, n) =>
        s
          .call(
            'web_search',
            { query: ['night train Vienna Venice', 'Vienna to Venice sleeper', 'overnight rail Wien Venezia'][n] },
            FARES,
          )
          .say(
            [
              'The night train leaves at 21:27; couchettes from 59 euros.',
              'A couchette is 59 euros, departure 21:27.',
              'Take the 21:27 sleeper, from €59.',
            ][n],
          ),
      ),
    'German, with no tool spans': () =>
      crew(
        ['Prüfe den Umsatz.', 'Wie lief das Quartal?', 'Hole die Zahlen.'],
        (s) =>
          s
            .call('sql', { q: 'select sum(betrag) from umsatz' }, '[[81200]]')
            .call('kurs_abrufen', { paar: 'EURUSD' }, '1.08')
            .say('Der Umsatz liegt bei 81200 Euro.'),
        { toolSpans: false },
      ),
    'two coders explore the same five files': () =>
      inNodes(
        crew(['Find the auth code.', 'Locate the login handling.'], (s, n) =>
          ['app', 'auth', 'session', 'routes', 'config']
            .reduce((each, file) => each.call('Read', { file_path: `${file}.ts` }, `export const ${file} = 1`), s)
            .say(
              n
                ? 'Login is handled in auth.ts, with sessions in session.ts.'
                : 'The auth code is in auth.ts and session.ts.',
            ),
        ),
      ),
    'two send the same mail': () =>
      crew(['Tell the customer.', 'Close the case.'], (s, n) =>
        s
          .call('send_email', { to: 'kim@shop.test', body: 'Your parcel has shipped.' }, { id: `msg_${n}8fa31c77d` })
          .say('Sent.'),
      ),
    'Chinese, in tools with no agent spans': () => {
      const script = new Script().user('调研')
      for (const 任务 of ['查一下电池价格', '了解电池成本', '电池多少钱'])
        delegate(script, { tool: 'research', args: { 任务 }, agent: null }, (s) =>
          s
            .user(任务)
            .call('search', { q: '电池价格' }, '每千瓦时约 600 元')
            .call('open_page', { url: 'https://a.test/1' }, '价格继续下降')
            .say('电池价格约为每千瓦时 600 元。'),
        )
      return script
    },
    'results that differ in a timestamp': () =>
      asOpenInference(
        crew(['Check stock.', 'Is it available?', 'Inventory?', 'Any left?'], (s, n) =>
          s
            .call('get_inventory', { sku: 'K-7' }, { sku: 'K-7', count: 14, fetched_at: `2026-12-01T10:0${n}:00Z` })
            .say('14 are in stock.'),
        ),
      ),
    'retrievals, and one call of its own each': () =>
      crew(['Leave rules?', 'Holiday policy?', 'Time off?'], (s, n) =>
        s
          .retrieve('leave policy', ['Staff have 28 days of paid leave a year, and may carry five of them over.'])
          .call('get_page', { id: 7 }, 'Leave form')
          .call('get_page', { id: 9 }, 'Calendar')
          .call('get_page', { id: 20 + n }, `Page ${n}`)
          .say('Staff get 28 days of leave.'),
      ),
  },
  broken_handoff: {
    'two braces in a sentence': () =>
      pipeline([
        ['translator', 'Translate the note.', 'The shop is closed on Sunday.'],
        ['checker', 'Check {{translator.output}} for mistakes.'],
      ]),
    'a German slot': () =>
      pipeline([
        ['rechercheur', 'Recherchiere.', 'Die Mieten steigen vor allem im Süden.'],
        ['autor', 'Schreibe den Artikel.\nRecherche: {recherche_ergebnis}'],
      ]),
    'null for each of two': () =>
      pipeline([
        ['flights', 'Find flights.', 'The morning flight is cheapest.'],
        ['hotels', 'Find hotels.', 'The harbour hotel has rooms.'],
        ['planner', 'Make the itinerary.\nFlights: null\nHotels: null'],
      ]),
    'a promise': () =>
      pipeline([
        ['fetcher', 'Get the news.', 'Rates were left unchanged today.'],
        ['digest', 'Write a digest of [object Promise]'],
      ]),
    'an empty element': () =>
      asOpenInference(
        pipeline([
          ['reviewer', 'Review the essay.', 'The second paragraph repeats the first.'],
          ['reviser', 'Revise the essay in line with the review.\n<review></review>'],
        ]),
      ),
    'a Chinese slot': () =>
      pipeline([
        ['研究员', '调研市场。', '南方市场增长最快，北方持平。'],
        ['作者', '请根据调研结果写报告。\n调研结果：{{调研结果}}'],
      ]),
    'dollar braces, in Spanish': () =>
      pipeline([
        ['analista', 'Analiza las ventas.', 'Las ventas cayeron en el norte.'],
        ['redactor', `Redacta el informe.\nAnálisis: \${analisis}`],
      ]),
    'sections with nothing under them': () =>
      pipeline([
        ['tester', 'Test it.', 'The retry path has no test.'],
        ['auditor', 'Audit it.', AUDIT],
        ['editor', 'Merge these reviews into a verdict.\nTests:\nSafety:'],
      ]),
    'an empty list': () =>
      pipeline([
        ['searcher', 'Find papers.', 'Three papers on tidal power were found.'],
        ['summariser', 'Summarise the search results: []'],
      ]),
    'angle brackets': () =>
      pipeline([
        ['planner', 'Plan it.', 'First the schema, then the routes.'],
        ['coder', 'Carry out this plan:\n<PLAN_FROM_PLANNER>'],
      ]),
    'Russian, with None in a sentence': () =>
      pipeline([
        ['researcher', 'Изучи рынок.', 'Рынок растёт на юге страны.'],
        ['writer', 'Напиши статью по материалам: None'],
      ]),
    'a Python f-string that lost its f': () =>
      withoutAgents(
        pipeline([
          ['a', 'Transcribe the call.', 'The client wants a discount and faster delivery.'],
          ['b', 'Extract the action items from {transcript}'],
        ]),
      ),
    'a shell variable': () =>
      pipeline([
        ['builder', 'Build it.', 'The build failed in the linker.'],
        ['notifier', 'Tell the team about the build.\nOutcome: $BUILD_OUTPUT'],
      ]),
    'a template literal': () =>
      pipeline([
        ['scanner', 'Audit the API.', AUDIT],
        ['fixer', 'Fix these issues:\n\nundefined\n\nOpen a pull request when done.'],
      ]),
    'a key of the state in the system prompt': () =>
      new Script()
        .agent('outliner', (s) => s.user('Write about bees.').say('Hives, dances, winter.'))
        .agent('author', (s) => s.user('Write about bees.').say('Bees are…', role('Follow this outline: {outline}'))),
    'French, with empty sections': () =>
      asOpenInference(
        pipeline([
          ['juriste', 'Relis le contrat.', 'La clause de résiliation est abusive.'],
          ['financier', 'Chiffre le contrat.', 'Le coût dépasse le budget.'],
          [
            'directeur',
            'Décide si nous signons.\n\n## Avis juridique\n\n## Avis financier\n\n## Consigne\nRéponds par oui ou non.',
          ],
        ]),
      ),
    'JSON with a null': () =>
      inNodes(
        pipeline([
          ['extractor', 'Read the invoice.', 'Total 420 euros, due in March.'],
          ['booker', '{"action": "book", "extracted_data": null}'],
        ]),
      ),
    'a coroutine that nobody awaited': () =>
      withoutAgents(
        pipeline([
          ['a', 'Audit the API.', AUDIT],
          ['b', 'Write tickets for <coroutine object Runner.run at 0x7f3a2c1d9e40>'],
        ]),
      ),
    'the lead writes a placeholder into the brief': () => {
      const script = new Script().user('Audit, then report.')
      delegate(script, { args: { task: 'Audit the API.' }, agent: 'auditor', result: AUDIT }, (s) =>
        s.user('Audit the API.').say(AUDIT),
      )
      const task = 'Write the report from these findings: [INSERT AUDIT FINDINGS HERE]'
      return delegate(script, { args: { task }, agent: 'reporter' }, (s) => s.user(task).say('All is well.'))
    },
    'the agent before failed, in Japanese': () =>
      new Script()
        .agent('翻訳', (s) => s.user('訳して').say(undefined, { error: 'timeout' }))
        .agent('校正', (s) => s.user('次の訳文を校正してください。\n訳文：None').say('問題ありません。')),
    'one of two is missing': () =>
      pipeline([
        ['pricing', 'Price it.', 'Nine euros a seat.'],
        ['legal', 'Check it.', 'The name is trademarked.'],
        ['launch', 'Plan the launch.\nPricing: \nLegal: The name is trademarked.'],
      ]),
    'an n8n expression': () =>
      pipeline([
        ['Classifier', 'Sort this mail.', 'A complaint about delivery.'],
        ['Responder', 'Draft a reply to {{ $json.output }} in a friendly tone.'],
      ]),
  },
  swarm: {
    'four by four by four, with content': () => tree([4, 4, 4], { byTool: true, content: true }),
    'two leads with forty each': () => tree([2, 40]),
    'one lead with 160 bare tools': () => tree([160], { byTool: 'bare' }),
    'a chain through tools': () => tree(same(60, 1), { byTool: true }),
    'seven by nine, in OpenInference and nodes': () => asOpenInference(inNodes(tree([7, 9]))),
    'cut off before the outer agents end': () => tree([6, 6, 6]).slice(0, 400),
    doubling: () => asOpenInference(tree([2, 2, 2, 2, 2, 2, 2], { byTool: true })),
    'ten by ten': () => tree([10, 10]),
    'a lead that starts 300 with no tool span': () => tree([300]),
    'in nodes, through a tool': () => inNodes(tree([5, 5, 5], { byTool: true, name: (n) => `n${n}` })),
    "with only the agents' spans": () => tree([5, 5, 5]).filter(({ name }) => !name.startsWith('chat')),
    'each starts three, through a tool': () => tree([3, 3, 3, 3], { byTool: true }),
    'one lead starts 130': () => tree([130], { byTool: true }),
    'each with a name of its own': () => asOpenInference(tree([6, 14], { name: (n) => `analyst-${n}` })),
    'in tools with no agent spans': () => tree([8, 8], { byTool: 'bare' }),
    'in graph nodes, with content': () => inNodes(tree([2, 2, 2, 2, 2, 2], { content: true })),
    'a chain 70 deep': () => tree(same(70, 1)),
    'before any has ended': () => tree([12, 12]).filter(({ name }) => name.startsWith('chat')),
  },
  none: {
    'a planner and a coder at work': () =>
      exchange([
        'Build a timer.',
        'Start with the display.',
        'The display shows minutes and seconds.',
        'Now add a pause button.',
        'Pausing works, and resumes correctly.',
        'Add a sound at zero.',
        'A chime plays at zero.',
        'Good. Write the readme.',
        'The readme is written.',
      ]),
    'a booking by two bots, in French': () =>
      channel([
        'Bonjour.',
        'Bonjour, une table pour ce soir ?',
        'Oui, pour combien de personnes ?',
        'Quatre, merci.',
        'À quelle heure ?',
        'Vers vingt heures.',
        'Très bien, à quel nom ?',
        'Martin.',
        'Merci, à ce soir.',
      ]),
    'a panel of three': () =>
      groupChat(
        ['doctor', 'nurse', 'pharmacist'],
        [
          'Discuss the dose.',
          'Her kidneys are weak, so we should go lower.',
          'She also struggles to swallow tablets.',
          'A syrup exists, though it holds sugar.',
          'She is diabetic, which rules that out.',
          'Patches would spare her both.',
          'We stock those in two strengths.',
          'Begin with the weaker one.',
        ],
      ),
    'a thank-you at the end of real work': () =>
      exchange([
        'Review.',
        'The cache is never cleared.',
        'I added expiry after an hour.',
        'The test for it is missing.',
        'Added, and it passes.',
        'Approved, thank you.',
        'Thanks!',
        'You are welcome.',
      ]),
    'a lead, a manager and a worker': () =>
      descend(same(3, MIGRATE), (s) => s.call('run_migration', { table: 'invoices' }, 'ok').say('Migrated.')),
    'triage with two transfers': () =>
      transfers(['front', 'support', 'network'], 'My wifi drops.', (s) => s.say('Please restart the router.')),
    'researchers who share one search of four': () =>
      crew(['Cost', 'Safety', 'Law'], (s, n) =>
        [0, 1, 2]
          .reduce(
            (each, k) => each.call('fetch', { url: `https://t.test/${n}/${k}` }, `Text ${n} ${k}`),
            s.call('search', { q: 'e-scooters' }, FARES),
          )
          .say('Here is my part.'),
      ),
    'a retry after an agent failed': () =>
      crew(['Get the rate.', 'Try again.'], (s, n) =>
        s
          .call('get_rate', { pair: 'EURUSD' }, '1.08')
          .say(n ? 'It is 1.08.' : undefined, n ? {} : { error: 'overloaded' }),
      ),
    'a pipeline that passes all on': () =>
      pipeline([
        ['researcher', 'Research bees.', 'Bees dance to give directions.'],
        [
          'writer',
          'Write a post.\n\nResearch:\nBees dance to give directions.\n\nPost:',
          'Did you know that bees dance?',
        ],
        ['editor', 'Edit this draft:\n\nDid you know that bees dance?'],
      ]),
    'independent stages with a form in the prompt': () =>
      pipeline([
        ['tagger', 'Tag this photo of a pier.', 'pier, sea, evening light'],
        ['captioner', 'Caption this photo of a pier. Answer as JSON: {"caption": "...", "alt": null}'],
      ]),
    'a list under a label': () =>
      pipeline([
        ['buyer', 'List what we need.', 'Flour, yeast and some salt.'],
        ['clerk', 'Price these goods.\nItems:\n- rye\n- spelt\nNotes:\n- none'],
      ]),
    'a ticket whose customer wrote None': () =>
      pipeline([
        ['sorter', 'Sort the queue.', 'The oldest ticket comes first.'],
        ['solver', 'Answer this ticket.\nSubject: login\nSteps tried: None\nBrowser: Firefox'],
      ]),
    'two teams of twenty': () => tree([2, 20]),
    'a polite interview': () =>
      exchange([
        'Begin.',
        'Thanks for coming. Where did you last work?',
        'Thank you. At a bakery in town.',
        'Thanks. Why did you leave?',
        'The night shifts, mostly.',
        'Understood. What pay do you expect?',
        'Slightly above the minimum.',
        'Thank you, we will write.',
        'Thanks, goodbye.',
      ]),
    'a tutor drills words, in Spanish': () =>
      exchange([
        'Empieza.',
        'Traduce: perro',
        'dog',
        'Bien. Traduce: gato',
        'cat',
        'Bien. Traduce: casa',
        'house',
        'Bien. Traduce: libro',
        'book',
      ]),
    'a story told in turns, in Chinese': () =>
      exchange([
        '讲故事。',
        '从前有一只狐狸住在山里。',
        '有一天它遇见了迷路的猎人。',
        '猎人请它带路回村庄。',
        '狐狸要求用一只鸡交换。',
        '猎人答应了，却在路上反悔。',
        '狐狸把他领进了沼泽。',
        '从此没有人敢欺骗狐狸。',
      ]),
    'code and its output in turn': () =>
      exchange([
        'Sort it.',
        'print(sorted(a))',
        'NameError: a',
        'a = load(); print(sorted(a))',
        'NameError: load',
        'from data import load',
        'ok',
        'print(sorted(load()))',
        '[1, 2, 3]',
      ]),
    'a supervisor gives one task to four in turn': () => {
      const script = new Script().user(MIGRATE)
      for (const agent of ['dba', 'dev', 'qa', 'ops', 'docs'])
        delegate(script, { args: { task: MIGRATE }, agent, result: `${agent} agrees.` }, (s) =>
          s.user(MIGRATE).say(`${agent} agrees.`),
        )
      return script
    },
    'five samples of one question': () =>
      pipeline([0, 1, 2, 3, 4].map((n) => [`sample${n}`, 'Is this mail spam? Win a prize now.', 'Yes.'])),
    'three levels, and the last answers at length': () =>
      descend(same(4, 'Explain how tides come about.'), (s) =>
        s.say('The moon pulls the oceans into two bulges, and the earth turns beneath them. '.repeat(6)),
      ),
    'writers who each read the style guide, on one product': () =>
      crew(['Write the tweet.', 'Write the mail.', 'Write the banner.'], (s, n) =>
        s
          .call('read_file', { path: 'brand.md' }, 'Always say Aurora Lamp, and be warm.')
          .say(
            [
              'Meet the Aurora Lamp: warm light, all evening.',
              'Dear reader, the Aurora Lamp brings warm light to your evening.',
              'Aurora Lamp. Warm light.',
            ][n],
          ),
      ),
    'each asks for the time': () =>
      crew(['Paris', 'Rome', 'Oslo'], (s, n) =>
        s
          .call('get_current_date', {}, '2026-12-01')
          .say(`On 2026-12-01 the shops in ${['Paris', 'Rome', 'Oslo'][n]} are open.`),
      ),
    'a record with empty fields': () =>
      pipeline([
        ['intake', 'Greet the patient.', 'Welcome, please have a seat.'],
        ['coder', 'Code this visit.\nComplaint: cough\nAllergies: None\nPrevious surgery: None'],
      ]),
    'an agent that explains a template': () =>
      pipeline([
        ['search', 'Find the docs on loops.', 'Loops are written with for and endfor.'],
        ['helper', 'Explain what {{ loop.index }} does in Jinja.'],
      ]),
    'unfenced code for review': () =>
      pipeline([
        ['linter', 'Lint the repo.', 'There are no style faults at all.'],
        [
          'reviewer',
          'Review this function.\ndef run(job):\n    result: None\n    output = f"{job_result}"\n    return output',
        ],
      ]),
    'a scratchpad that is empty at first': () =>
      pipeline([
        ['greeter', 'Greet the user.', 'Hello, nice to see you again.'],
        ['solver', 'Question: what is the capital of Peru?\nPrevious steps:\n\n\nThought:'],
      ]),
    'forty at once': () => tree([40], { byTool: true }),
    'a draft and its critic': () =>
      exchange([
        'Write a slogan.',
        'Fresh bread, every morning.',
        'Too plain; mention the neighbourhood.',
        'Your corner bakery, fresh every morning.',
        'Better, but it lacks warmth or smell.',
        'Follow the warm smell to your corner bakery.',
        'Shorten it, and lead with the verb.',
        'Smell that. Your corner bakery.',
        'Approved.',
      ]),
    'a simulated customer, in German': () =>
      exchange([
        'Los.',
        'Ich möchte meinen Flug umbuchen.',
        'Gern, wie lautet Ihre Buchungsnummer?',
        'Sie lautet QX7P2.',
        'Auf welchen Tag möchten Sie wechseln?',
        'Auf Freitag, bitte.',
        'Das kostet 40 Euro. Einverstanden?',
        'Ja, gerne.',
        'Erledigt, gute Reise.',
        'Danke, tschüss.',
      ]),
    'a game of chess': () => exchange(['Play.', 'e4', 'e5', 'Nf3', 'Nc6', 'Bb5', 'a6', 'Ba4', 'Nf6', 'O-O', 'Be7']),
    'a word game': () =>
      exchange(['Play.', 'apple', 'elephant', 'tiger', 'rabbit', 'tomato', 'orange', 'eagle', 'engine']),
    'a lead who says "next" to a worker that writes': () => {
      const script = new Script()
      for (let n = 0; n < 5; n++)
        script
          .agent('lead', (s) => s.user('Done, ready for the next.').say('Good, go on with the next.'))
          .agent('worker', (s) =>
            s
              .user('Good, go on with the next.')
              .call('write_file', { path: `${n}.md` }, 'ok')
              .say('Done, ready for the next.'),
          )
      return script
    },
    'editors in a row': () => exchange(same(8, 'The museum opens late on weekdays.'), { names: [...'abcdefgh'] }),
    'a task that narrows at each level': () =>
      descend(
        [
          'Launch the spring campaign.',
          'Prepare the newsletter for subscribers.',
          'Pick a header photograph.',
          'Crop tulips.jpg to a banner.',
          'Convert the banner into WebP.',
        ],
        (s) => s.call('convert', { to: 'webp' }, 'ok').say('Converted.'),
      ),
    'triage, then a specialist who asks': () =>
      transfers(['triage', 'billing', 'refunds'], 'I was charged twice.', (s) => s.say('Which order was it?')),
    'stages that each work and then transfer': () => {
      const script = new Script().user('Process order 7.')
      for (const [name, next] of [
        ['stock', 'pay'],
        ['pay', 'pack'],
        ['pack', 'ship'],
        ['ship', 'mail'],
        ['mail', 'end'],
      ])
        script.within(name, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name }, (s) =>
          s.call(`${name}_order`, { id: 7 }, 'ok').call(`transfer_to_${next}`, {}, 'ok'),
        )
      return script
    },
    'translators who read one source': () =>
      crew(['Into French.', 'Into German.', 'Into Polish.'], (s, n) =>
        s
          .call('read_file', { path: 'en.md' }, FARES)
          .say(
            [
              'Le train de nuit part à 21:27, couchette 59 euros.',
              'Der Nachtzug fährt um 21:27, Liegewagen 59 Euro.',
              'Pociąg nocny odjeżdża o 21:27, kuszetka 59 euro.',
            ][n],
          ),
      ),
    'a checker opens the two sources again': () =>
      crew(['Research.', 'Verify.'], (s) =>
        s
          .call('fetch', { url: 'https://a.test' }, FARES)
          .call('fetch', { url: 'https://b.test' }, 'Timetable')
          .say(FARES),
      ),
    'workers that each look up their own city': () =>
      crew(['Oslo', 'Bern', 'Riga', 'Cork'], (s, n) => s.call('get_weather', { city: n }, 'Cloudy').say('Cloudy.')),
    'three run the tests after their own edit': () =>
      crew(['A', 'B', 'C'], (s, n) =>
        s
          .call('edit_file', { path: `${n}.py` }, 'ok')
          .call('bash', { command: 'pytest' }, '12 passed')
          .say('Tests pass.'),
      ),
    'a form for the answer': () =>
      pipeline([
        ['scanner', 'Audit the API.', AUDIT],
        ['judge', `${AUDIT}\nAnswer in this form:\nVerdict: {verdict}\nSummary: {summary}`],
      ]),
    'a mail merge, side by side': () =>
      pipeline([
        ['subject', 'Write a subject line for the sale.', 'Spring prices are here'],
        ['body', 'Write the body of the sale mail. Greet with {{first_name}}, and end with {{unsubscribe_link}}.'],
      ]),
    'a first round with no feedback yet': () =>
      pipeline([
        ['planner', 'Plan a talk.', 'Open with a story, then three lessons.'],
        ['writer', 'Plan: Open with a story, then three lessons.\nReviewer feedback: None\nPrevious draft: None'],
      ]),
    'a bug report about undefined': () =>
      pipeline([
        ['triage', 'Label this issue.', 'bug'],
        ['coder', 'Fix the cart page.\nExpected: 3 items\nActual: undefined'],
      ]),
    'a router, then a prompt that ends in a cue': () =>
      pipeline([
        ['router', 'Route: what is a comet?', 'science'],
        ['tutor', 'What is a comet?\nLet us think step by step:'],
      ]),
    'a brief that shows the form of the answer': () => {
      const script = new Script().user('Audit, then look at the tests.')
      delegate(script, { args: { task: 'Audit the API.' }, result: AUDIT }, (s) => s.user('Audit the API.').say(AUDIT))
      const task = 'List the slow tests.\nReport each as:\nResult: {result}\nSummary: {summary}'
      return delegate(script, { args: { task }, agent: 'timer' }, (s) => s.user(task).say('None is slow.'))
    },
    'three teams of eight': () => tree([3, 8], { byTool: true }),
    'a graph that maps over 150 documents': () => {
      const script = new Script({ usage: [900, 40] })
      for (let n = 0; n < 150; n++) script.forget().user(`Summarise page ${n}`).say(`Page ${n} is about tax.`)
      return inNodes(script.end())
    },
    'a tool that uses a model, called 120 times': () => {
      const script = new Script({ content: false })
      for (let n = 0; n < 120; n++) delegate(script, { tool: 'summarise', args: { n }, agent: null }, (s) => s.say('…'))
      return script
    },
  },
})
