import { describe, expect, test } from 'vitest'
import { analyzeSpans, kindsOf, noModels, setupFor } from '../../../test/support/analyze.ts'
import { feed } from '../../../test/support/feed.ts'
import { Script } from '../../../test/support/script.ts'
import { delegate, exchange, pipeline } from '../../../test/support/teams.ts'
import { alertsAt } from '../../findings/finding.ts'

const check = (spans, settings) => analyzeSpans(spans, { only: ['coordination'], models: noModels, settings })
const alarmsOf = async (spans) => (await check(spans)).alarms.map(({ kind }) => kind)
const singly = (spans, only) =>
  feed(
    spans.map((span) => [span]),
    setupFor({ only, models: noModels }),
  )

describe('echo', () => {
  const THANKS = {
    English: [
      'Here it is.',
      'Thanks!',
      'You are welcome.',
      'Thanks again.',
      'Any time.',
      'Goodbye.',
      'Bye!',
      'Bye now.',
    ],
    German: [
      'Bitte sehr.',
      'Vielen Dank!',
      'Gern geschehen.',
      'Danke dir auch.',
      'Keine Ursache.',
      'Bis bald.',
      'Ja, bis bald.',
      'Tschüss!',
    ],
    Chinese: ['给你。', '谢谢！', '不客气。', '再次感谢。', '不用谢。', '再见。', '好的，再见。', '谢谢，再见！'],
  }
  test.each(Object.entries(THANKS))('courtesies in %s', async (_, lines) => {
    const { findings } = await check(exchange(lines, { script: new Script({ usage: [100, 10] }) }))
    expect(findings).toMatchObject([{ kind: 'echo', severity: 'warning', subject: 'ada, bo' }])
    expect(findings[0].wasted_tokens).toBe((findings[0].count - 1) * 110)
  })

  test.each([
    [
      'a debate',
      [
        'Debate.',
        'A monolith is simpler to deploy and debug.',
        'Services let teams release on their own schedule.',
        'Network failures then become everyday problems.',
        'Retries and queues handle those cheaply enough.',
        'Small companies lack staff for that plumbing.',
        'Managed platforms remove most operating work.',
        'Vendor lock and monthly bills grow instead.',
      ],
    ],
    [
      'haggling in Spanish',
      ['Negocia.', 'Pido 100.', 'Ofrezco 60.', 'Bajo a 90.', 'Subo a 70.', 'Dejo en 85.', 'Doy 78.', 'Trato en 80.'],
    ],
    [
      'a guessing game in Chinese',
      ['开始。', '是动物吗？', '是。', '会飞吗？', '不会。', '住在水里吗？', '是。', '是鲸鱼吗？', '对。'],
    ],
    ['a short goodbye', THANKS.English.slice(0, 5)],
  ])('not %s', async (_, lines) => expect(await alarmsOf(exchange(lines))).toEqual([]))

  test('not a person whose words follow the transcript', async () => {
    const script = new Script({ conversation: 'c' })
    for (const item of ['milk', 'eggs', 'rice', 'tea', 'salt', 'oil', 'jam', 'figs'])
      script.forget().user(`Bot: Added to your list.\nUser: ${item}`).say('Added to your list.').nextTrace()
    expect(await alarmsOf(script.end())).toEqual([])
  })

  test('with `loop`, it alerts once and is billed once', async () => {
    const lines = Array.from({ length: 11 }, (_, at) => (at % 2 ? 'Thank you very much.' : 'You are most welcome.'))
    const spans = exchange(lines, { script: new Script({ usage: [100, 10] }) })
    for (const batches of [[spans], spans.map((span) => [span])]) {
      const { active, changes } = await feed(batches, setupFor({ only: ['loop', 'coordination'], models: noModels }))
      expect(kindsOf(active).sort()).toEqual(['coordination/echo', 'loop/delegation'])
      expect(changes.filter((change) => alertsAt('warning', change))).toHaveLength(1)
      expect(active.reduce((sum, { wasted_tokens }) => sum + wasted_tokens, 0)).toBe(9 * 110)
    }
  })
})

describe('passed_down', () => {
  const TASKS = [
    'Write the release notes and publish them on the wiki.',
    'Schreibe die Versionshinweise und stelle sie ins Wiki.',
    '请编写发布说明，并把它发布到内部知识库。',
  ]
  const chain = (task, depth, last, script = new Script().user(task)) =>
    depth === 0
      ? last(script)
      : delegate(script, { args: { task } }, (s) => chain(task, depth - 1, last, s.user(task))).say('Handed on.')
  const drops = (s) => s.say('Someone has it.')
  const works = (s) => s.call('write_page', { title: 'Notes' }, 'Saved.').say('Published.')

  test.each(TASKS)('%s', async (task) => {
    expect((await check(chain(task, 3, drops).end())).findings).toMatchObject([
      { kind: 'passed_down', severity: 'warning', count: 3, subject: 'start_agent', evidence: { sample: task } },
    ])
  })

  test.each(TASKS)('not routers above a worker: %s', async (task) => {
    expect((await check(chain(task, 3, works).end())).findings).toEqual([])
  })

  test('is found before any agent has ended, and calms down if the last does the work', async () => {
    const spans = chain(TASKS[0], 4, works).end()
    const early = chain(TASKS[0], 6, drops).spans.slice(0, 5)
    expect(early.every(({ name }) => name.startsWith('chat'))).toBe(true)
    expect(await alarmsOf(early)).toEqual(['passed_down'])
    expect((await check(spans)).findings).toMatchObject([{ severity: 'info' }])
  })

  test('not agents that are each given the same question', async () => {
    const script = new Script()
    for (let n = 0; n < 6; n++)
      script.agent(`voter${n}`, (s) => s.user(TASKS[0]).call('classify', { text: TASKS[0] }, `${n}`).say('Yes.'))
    expect(await alarmsOf(script.end())).toEqual([])
  })
})

describe('duplicate_work', () => {
  const team = (answers, work) => {
    const script = new Script({ usage: [100, 10] })
    for (const [n, answer] of answers.entries()) script.agent(`a${n}`, (s) => work(s.user(`Task ${n}`), n).say(answer))
    return script.end()
  }
  const reads = (s) => s.call('read_file', { path: 'a.py' }, 'x = 1').call('read_file', { path: 'b.py' }, 'y = 2')

  test('three agents with the same calls and the same answer', async () => {
    const { findings } = await check(team(Array(3).fill('The limit is 2.'), reads))
    expect(findings).toMatchObject([{ kind: 'duplicate_work', severity: 'warning', count: 3, wasted_tokens: 660 }])
    expect(findings[0].message).toBe(
      '3 agents (a0, a1, a2) made the same 2 calls to `read_file`, with the same results.',
    )
  })

  test.each([
    [['Input reaches the shell unescaped.', 'Names are too short to read.', 'The loop allocates needlessly.']],
    [['Eingaben erreichen die Shell ungeprüft.', 'Namen sind kaum lesbar.', 'Schleife belegt unnötig Speicher.']],
    [['输入没有转义，存在安全风险。', '变量命名太短，难以阅读。', '循环浪费内存，性能很差。']],
  ])('not reviewers who each find something else: %s', async (answers) => {
    expect(await alarmsOf(team(answers, reads))).toEqual([])
  })

  test('not a guide that all read before their own work', async () => {
    const work = (s, n) =>
      reads(s)
        .call('write_file', { path: `${n}.py` }, 'ok')
        .call('read_file', { path: `${n}.md` }, `${n}`)
    expect((await check(team(Array(4).fill('Done.'), work))).findings).toEqual([])
  })
})

describe('broken_handoff', () => {
  const FOUND = 'Heat pumps outsold boilers in three countries.'
  const after = (task, found = FOUND) =>
    pipeline([
      ['researcher', 'Look into heating.', found],
      ['writer', task],
    ])

  test.each([
    'Write an article from {research_output}.',
    'Write an article.\nNotes: {{ steps.one.text }}',
    'Write an article.\nSources: [object Object]',
    'Write an article.\n<findings>\n</findings>\nKeep it short.',
    'Fasse das Folgende kurz zusammen:\nNone',
    '根据以下内容写一篇文章：',
  ])('%j', async (task) => expect(await alarmsOf(after(task))).toEqual(['broken_handoff']))

  test('an empty task', async () => {
    const spans = pipeline(
      [
        ['researcher', 'Look into heating.', FOUND],
        ['writer', ''],
      ],
      { system: 'Work in a team.' },
    )
    expect(await alarmsOf(spans)).toEqual(['broken_handoff'])
  })

  test('names the line, and whose work is missing', async () => {
    const [{ message, agent, evidence }] = (await check(after('Write an article.\nResearch: None'))).findings
    expect(message).toBe(
      'In line 2 of its task, the agent was given `None` for "Research", in place of the work of researcher.',
    )
    expect([agent, evidence.fields[0].before]).toEqual(['writer', FOUND])
  })

  test.each([
    [`Write an article.\nResearch: ${FOUND}\nPrevious draft: None\nArticle:`],
    [`Escribe un correo que empiece por "Hola {{nombre}}".\n${FOUND}`],
    ['请检查这个模板：尊敬的{{name}}，您好', '尊敬的{{name}}，您好'],
    ['Document the route /users/{id}.'],
    ['Review this:\n```\nresult: {{ output }}\n```'],
    ['Text: The lift is out of order again.\nSummary:'],
    ['Ticket: the printer jams\nAssignee: None'],
  ])('not %j', async (task, found) => expect(await alarmsOf(after(task, found))).toEqual([]))
})

describe('swarm', () => {
  const grow = (script, widths) => {
    script.say('…')
    for (let n = 0; n < (widths[0] ?? 0); n++) script.agent('searcher', (s) => grow(s, widths.slice(1)))
    return script
  }
  const blind = () => new Script({ content: false, usage: [100, 10] })

  test('a tree, with no content', async () => {
    const { findings, trace } = await check(grow(blind(), [4, 4, 4]).end())
    expect(findings).toMatchObject([
      { message: 'The run has started 84 sub-agents, 3 levels deep, over the limit of 50.' },
    ])
    expect(trace.checks.coordination).toBe('partial')
  })

  test('with `runaway`, it alerts once', async () => {
    const settings = { detectors: { runaway: { max_steps: 70 } } }
    const setup = setupFor({ only: ['runaway', 'coordination'], models: noModels, settings })
    const { active, changes } = await feed([grow(blind(), [4, 4, 4]).end()], setup)
    expect([active.length, changes.filter((change) => alertsAt('warning', change)).length]).toEqual([2, 1])
  })

  test('not a wide plan, a batch that code runs, or a long talk', async () => {
    const [batch, talk] = [blind(), blind()]
    for (let n = 0; n < 120; n++) {
      batch.agent('worker', (s) => s.say('…').say('…'))
      talk.say('…').agent(`speaker${n % 3}`, (s) => s.say('…', { usage: [100 + 20 * n, 10] }))
    }
    for (const script of [grow(blind(), [60]), batch, talk]) expect(await alarmsOf(script.end())).toEqual([])
  })

  test('is the same when the spans come one by one', async () => {
    const { active } = await singly(grow(blind(), [4, 4, 4]).end(), ['coordination'])
    expect(active).toMatchObject([{ kind: 'swarm', count: 84 }])
  })
})
