import { describe, expect, test, vi } from 'vitest'
import { analyzeSpans, noModels, realModels } from '../../../test/support/analyze.ts'
import { reasoningRun, writtenPassages } from '../../../test/support/reasoning.ts'
import { Script } from '../../../test/support/script.ts'

const check = (spans, options = {}) => analyzeSpans(spans, { only: ['doom_loop'], ...options })
const checkText = (spans, options = {}) => check(spans, { models: noModels, ...options })
const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i))
const rounds = (count: number, ...steps: string[]): string[] => times(count, () => steps).flat()
const reply = (text?: string, options = {}, prompt = 'Help me.') => new Script().user(prompt).say(text, options).end()
const CUT_OFF = { attributes: { 'gen_ai.response.finish_reasons': ['length'] } }

const OPENING = ['The ladder is 5 metres long.', 'Its foot is 3 metres from the wall.']
const DOUBT = 'But is the wall really vertical?'
const REWORDED = [
  'Maybe the ladder is leaning against the wall.',
  'Wait, perhaps the ladder leans against the wall.',
  'Hmm, so the ladder could be leaning on the wall.',
  'Actually, I think the ladder does lean against the wall.',
  'Let me reconsider whether the ladder is leaning on the wall.',
  'Alternatively, the wall is what the ladder leans against.',
  'Hold on, is the ladder really leaning against the wall?',
]

describe('with no model', () => {
  test('gives the onset of a literal loop, and the tokens after it', async () => {
    const reasoning = [...OPENING, ...rounds(8, DOUBT)].join('\n')
    const { alarms } = await checkText(reply(undefined, { reasoning, usage: [5000, reasoning.length] }))
    const offset = reasoning.indexOf(DOUBT)
    expect(alarms).toMatchObject([
      {
        kind: 'literal',
        severity: 'warning',
        count: 8,
        wasted_tokens: reasoning.length - offset,
        evidence: { onset_sentence: 3, onset_offset: offset, detected_sentence: 6, samples: [DOUBT] },
      },
    ])
    expect(alarms[0].wasted_usd).toBeCloseTo((reasoning.length - offset) * 1e-5, 6)
  })

  test.each([2, 3, 7])('finds a cycle of %d steps in its third round, and not before', async (period) => {
    const round = times(period, (index) => `Then consider possibility number ${index} once more.`)
    expect((await checkText(reasoningRun([...OPENING, ...rounds(2, ...round)]))).findings).toEqual([])
    const { alarms } = await checkText(reasoningRun([...OPENING, ...rounds(3, ...round)]))
    expect(alarms).toMatchObject([
      { kind: 'cyclic', count: 3, evidence: { onset_sentence: 3, period_sentences: period } },
    ])
  })

  test.each([
    ['values', `The terms are ${'7, '.repeat(200)}`],
    ['one character', `Sure${'!'.repeat(600)}`],
    ['white space', `{"name": "Ada",${'\n'.repeat(600)}`],
    ['Chinese', `好的，${'让我再想一想，'.repeat(80)}`],
    ['code', `\`\`\`js\n${'items.push(value)\n'.repeat(40)}`],
  ])('is critical where %s filled the token limit', async (_name, text) => {
    expect((await checkText(reply(text, CUT_OFF))).alarms).toMatchObject([{ severity: 'critical' }])
  })

  test('finds a loop in the arguments of a call that was cut off', async () => {
    const call = { name: 'save', args: `{"a":"${'ab '.repeat(300)}`, ran: false }
    const { alarms } = await checkText(new Script().user('Go.').calls([call], CUT_OFF).end())
    expect(alarms).toMatchObject([{ kind: 'literal', severity: 'critical' }])
  })

  test('finds a loop whose rounds are numbered', async () => {
    const round = times(12, (index) => `Pressing button ${index} leaves the display at ${index * 7} again.`).join(' ')
    const text = times(6, (attempt) => `Attempt ${attempt} begins. ${round}`).join('\n')
    expect((await checkText(reply(text, CUT_OFF))).alarms).toMatchObject([{ kind: 'cyclic' }])
  })

  test('reads reasoning that is left in the text between tags', async () => {
    const { alarms } = await checkText(reply(`<think>\n${rounds(6, `- ${DOUBT}`).join('\n')}`))
    expect(alarms).toMatchObject([{ kind: 'literal' }])
  })

  test('a short loop that the model leaves by itself is only noted', async () => {
    const leftAfter = (count: number) => checkText(reasoningRun(rounds(count, DOUBT), { reply: 'It is 4 metres up.' }))
    expect((await leftAfter(4)).findings).toMatchObject([{ severity: 'info', evidence: { recovered: true } }])
    expect((await leftAfter(9)).findings).toMatchObject([{ severity: 'warning' }])
  })

  test('a loop across several answers is one finding', async () => {
    const script = new Script({ usage: [100, 10] }).user('How high?')
    for (const thought of rounds(5, DOUBT, 'No, surely it must be.')) script.say(thought).user('Go on.')
    const { findings } = await checkText(script.end())
    expect(findings).toMatchObject([{ kind: 'cyclic', wasted_tokens: 10 + 8 * 110, evidence: { model_calls: 9 } }])
  })

  test('says when the output was not captured', async () => {
    const { trace } = await checkText(new Script({ content: false }).user('Hi').say('Hello.').end())
    expect(trace.checks.doom_loop).toBe('no_data')
    expect(trace.check_notes.doom_loop).toContain('not captured')
  })

  test('says when a long passage could not be embedded', async () => {
    expect((await checkText(reasoningRun(REWORDED))).trace.checks.doom_loop).toBe('partial')
  })
})

describe('with the model', () => {
  test('finds one thought in slightly other words by exact search', async () => {
    const { findings } = await check(reasoningRun([...OPENING, ...REWORDED]))
    const evidence = { method: 'revisits', compression_ratio: expect.any(Number) }
    expect(findings).toMatchObject([{ kind: 'paraphrastic', severity: 'warning', evidence }])
  })

  test('and across several answers', async () => {
    const script = new Script().user('How high?')
    for (const thought of [...OPENING, ...REWORDED]) script.say(thought)
    expect((await check(script.end())).alarms).toMatchObject([{ kind: 'paraphrastic' }])
  })

  test('a loop that both tiers see is one finding', async () => {
    const { findings } = await check(reasoningRun([...REWORDED, ...rounds(6, REWORDED[0])]))
    expect(findings).toMatchObject([{ kind: 'literal' }])
  })

  async function alarmsOn(loops: boolean, answer?: string, file?: string): Promise<number> {
    const passages = writtenPassages(file).filter(({ onset }) => (onset !== null) === loops)
    const spans = passages.flatMap(({ steps }, index) => reasoningRun(steps, { seed: `${index}`, reply: answer }))
    return (await check(spans)).alarms.length
  }

  test('finds most reasoning that circles in words far apart and never answers', async () => {
    expect(await alarmsOn(true)).toBeGreaterThanOrEqual(24)
    expect(await alarmsOn(false)).toBeLessThanOrEqual(5)
  })

  test('finds most that keeps its key words too', async () => {
    expect(await alarmsOn(true, undefined, 'shared-words')).toBeGreaterThanOrEqual(24)
    expect(await alarmsOn(false, undefined, 'shared-words')).toBeLessThanOrEqual(3)
  })

  test('leaves coherent reasoning alone once it answers', async () => {
    expect(await alarmsOn(false, 'That is my answer.')).toBe(0)
  })

  test('embeds nothing of passages too short to hold a loop', async () => {
    const embed = vi.fn(realModels.embed)
    const { trace } = await check(reasoningRun(OPENING), { models: { ...realModels, embed } })
    expect(embed).not.toHaveBeenCalled()
    expect(trace.checks.doom_loop).toBe('checked')
  })

  test('embeds nothing of a finished answer that keeps moving on, and still finds one that does not', async () => {
    const embed = vi.fn(realModels.embed)
    const [coherent] = writtenPassages().filter(({ onset }) => onset === null)
    await check(reasoningRun(coherent.steps, { reply: 'So be it.' }), { models: { ...realModels, embed } })
    expect(embed).not.toHaveBeenCalled()
    const { alarms } = await check(
      new Script()
        .user('How high?')
        .say([...OPENING, ...REWORDED].join(' '))
        .end(),
    )
    expect(alarms).toMatchObject([{ kind: 'paraphrastic' }])
  })

  test('does not judge another language by an English model', async () => {
    const text = 'Лестница у стены. Её длина пять метров. Стена прямая. Пол ровный. Нужна теорема. Ответ ясен.'
    const { findings, trace } = await check(reasoningRun([text]))
    expect(findings).toEqual([])
    expect(trace.check_notes.doom_loop).toContain('not in English')
  })
})

describe('debugging that ends in an action is no spiral', () => {
  const doubts = ['The index may be stale.', 'The index could be out of date.', 'Perhaps the index is stale.']
  const code = `\`\`\`python\n${Array.from({ length: 60 }, (_, n) => `value_${n} = parse(field_${n}, strict=True)`).join('\n')}\n\`\`\``

  test.each([
    [
      'doubts before a call',
      [
        ...doubts,
        ...doubts.map((doubt) => `Hmm. ${doubt}`),
        'It seems that the index is stale.',
        'So the index is probably stale.',
      ].join(' '),
    ],
    [
      'code before and after',
      [
        'It now reads:',
        code,
        'I want it to read:',
        code.replace('field_0', 'field'),
        'Written out:',
        code.replace('field_0', 'f'),
        'Once more:',
        code,
      ].join('\n'),
    ],
  ])('%s', async (_, reasoning) => {
    const script = new Script().user('Fix it.').call('edit_file', { path: 'a.py' }, 'ok', { reasoning })
    expect((await analyzeSpans(script.end(), { only: ['doom_loop'] })).alarms).toEqual([])
  })
})

describe('ordinary work raises no alarm', () => {
  const NAMES = ['Asha', 'Bruno', 'Chen', 'Dara', 'Emil', 'Farah', 'Goran', 'Hana', 'Ivo', 'Jun']
  const ROOMS = ['kitchen', 'hall', 'bedroom', 'bathroom', 'cellar', 'attic', 'garage', 'study', 'porch']
  const record = (id: number) => ({ id, status: 'active', region: 'eu-west-1', note: 'There is nothing to do.' })
  const lines = (count: number, make: (index: number) => string) => times(count, make).join('\n')
  const signed = (name: string) => `${name} has signed.\nThe form is valid.\nThe fee is paid.\nNo action is needed.`
  const draft =
    'Thanks for writing. Your order left. It is due Friday. We waived the fee. Write if it is late. Be well.'

  test.each(
    Object.entries({
      'a table': reply('| open | tcp | platform team |\n'.repeat(80)),
      'a table that was cut off': reply(
        lines(80, (id) => `| ${8000 + id} | open | tcp | platform team |`),
        CUT_OFF,
      ),
      'records that were cut off': reply(JSON.stringify(times(60, record), null, 2).slice(0, -50), CUT_OFF),
      'a list of equal answers': reply(lines(30, (index) => `${index + 1}. Not applicable to this site.`)),
      'records with fixed lines': reply(NAMES.map(signed).join('\n\n')),
      code: reply(`Here it is:\n\`\`\`py\n${'turtle.forward(10)\nturtle.left(15)\n'.repeat(60)}\`\`\``),
      'a matrix of zeros': reply(JSON.stringify(new Array(40).fill(new Array(40).fill(0)))),
      'a grid': reasoningRun(['The grid is:', ...rounds(8, 'O O O O O O'), 'So the path is clear.']),
      'a repeat that was asked for': reply(
        'I will not be late.\n'.repeat(12),
        {},
        'Write "I will not be late" 12 times.',
      ),
      'a reply that copies its draft': reasoningRun([draft], { reply: draft }),
      'a refrain': reasoningRun(ROOMS.flatMap((room) => [`Next I paint the ${room}.`, 'The windows must stay open.'])),
      'figures in turn': reasoningRun(times(12, (n) => `If n is ${n}, the square is ${n * n}, which is too small.`)),
      'names in turn': reasoningRun(NAMES.map((name) => `${name} was not in the library on the night of the theft.`)),
      'things in turn': reasoningRun(ROOMS.map((room) => `There is no sign of damp on the walls of the ${room}.`)),
    }),
  )('%s', async (_name, spans) => {
    expect((await check(spans)).alarms).toEqual([])
  })

  test('the same words before each of many different calls', async () => {
    const script = new Script().user('Read the files.')
    const text = 'Let me look at the next file. That should tell us more.'
    for (const name of NAMES) script.call('read', { name }, `About ${name}`, { text })
    expect((await check(script.say('Done.').end())).findings).toEqual([])
  })

  test('the same answer to different questions, and to one question asked now and then', async () => {
    const [asked, scheduled] = [new Script(), new Script()]
    for (const name of NAMES) {
      asked.user(`Is ${name} in?`).say('I cannot share who is in the building.')
      scheduled.user('Any alerts?').say('There are no alerts at the moment.').wait(60_000)
    }
    for (const script of [asked, scheduled]) expect((await check(script.end())).findings).toEqual([])
  })
})
