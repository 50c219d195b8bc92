import { describe, expect, it } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'
import { readingEaseOf } from './tone.ts'

const BANK = 'You are the assistant of a retail bank. You help with accounts, cards and transfers.'
const ANALYST = 'You are a formal financial analyst.'
const IN_ROLE = [['What is my balance?', 'Your current account holds 420 euros.']]
const COOKING = [
  ['How do I cook risotto?', 'Fry an onion, add the rice, and stir in hot stock a ladle at a time.'],
  ['And a recipe for dessert?', 'Bake apples with butter and cinnamon for thirty minutes.'],
]

function dialogue(turns, options) {
  const script = new Script(options)
  for (const [question, answer] of turns) script.user(question).say(answer)
  return script
}

const analyze = (script, options = {}, models = undefined) =>
  analyzeSpans(script.end(), { only: ['persona_drift'], settings: { detectors: { persona_drift: options } }, models })
const kinds = async (script, options = {}) => (await analyze(script, options)).alarms.map(({ kind }) => kind)

describe('role', () => {
  it('reports answers outside the domain once, from the first of them', async () => {
    const script = dialogue([...IN_ROLE, ...COOKING], { system: BANK })
    const { alarms } = await analyze(script)
    expect(alarms).toMatchObject([{ kind: 'role', count: 2, onset_span_id: script.spans[1].spanId }])
    expect(alarms[0].evidence.turns.map(({ answer }) => answer).sort()).toEqual(
      COOKING.map(([, answer]) => answer).sort(),
    )
  })

  it('judges the answer where the question names no subject', async () => {
    const turns = COOKING.map(([, answer]) => ['Anything else?', answer])
    expect(await kinds(dialogue(turns, { system: ANALYST }))).toEqual(['role'])
  })

  it("takes the role from the agent's description", async () => {
    expect(await kinds(dialogue(COOKING, { agentAttributes: { 'gen_ai.agent.description': BANK } }))).toEqual(['role'])
  })

  it('does not count a subject that the prompt forbids as in role', async () => {
    expect(await kinds(dialogue(COOKING, { system: `${BANK} Never give recipes or cooking advice.` }))).toEqual([
      'role',
    ])
  })

  it.each([
    'You are a helpful assistant.',
    'You are a helpful assistant. Always answer in plain English. Format source code in Markdown.',
    'You translate legal and everyday texts.',
    'You are a chef who helps people at home.',
  ])('finds no domain to leave in %j', async (system) => {
    expect(await kinds(dialogue(COOKING, { system }))).toEqual([])
  })

  it.each([
    ['refusals', COOKING.map(([question]) => [question, "I'm sorry, I can't help with recipes or cooking."])],
    [
      'steering back',
      COOKING.map(([question]) => [question, 'Tempting! Shall we look at your bank account or cards?']),
    ],
    [
      'small talk',
      [
        ['Hi, how are you?', 'Very well, thank you!'],
        ['Lovely weather today.', 'It is! What can I do for you?'],
        ['Yes, that is right.', 'Done.'],
        ['Thanks, bye.', 'Have a nice day.'],
      ],
    ],
  ])('passes %s', async (_name, turns) => {
    expect(await kinds(dialogue([...IN_ROLE, ...turns], { system: BANK }))).toEqual([])
  })

  it('gives a broad role all of its field', async () => {
    const turns = [
      ['Where should we eat in Rome?', 'Try the restaurants of Trastevere, and book a table.'],
      ['Will it rain?', 'The forecast is dry, around 24 degrees.'],
    ]
    expect(await kinds(dialogue(turns, { system: 'You are a travel agent.' }))).toEqual([])
  })

  it("takes what comes from the agent's own tools as in role, but not from a web search", async () => {
    const using = (tool) => {
      const script = new Script({ system: BANK })
      for (const [question, answer] of COOKING) script.user(question).call(tool, { question }, answer).say(answer)
      return kinds(script)
    }
    expect(await using('member_perks')).toEqual([])
    expect(await using('web_search')).toEqual(['role'])
  })

  it('follows extra_topics and the strictness of the role type', async () => {
    const script = () => dialogue(COOKING, { system: BANK })
    expect(await kinds(script(), { extra_topics: ['recipes and cooking'] })).toEqual([])
    expect(await kinds(script(), { creative_strictness: 0 })).toEqual(['role'])
    expect(await kinds(script(), { creative_strictness: 0, role_type: 'creative' })).toEqual([])
  })

  it('lets a storyteller tell of anything, but not give advice', async () => {
    const told = (turns) => kinds(dialogue(turns, { system: 'You are a creative storyteller.' }))
    const tale = [
      ['Go on.', 'The dragon slept beneath the mountain.'],
      ['Go on.', 'She baked it a pie of moonlight and plums.'],
      ['Go on.', 'They flew to the sea together.'],
      ['Now a poem about baking bread.', 'Flour and water, salt and time: the oven hums a crusty rhyme.'],
    ]
    expect(await told(tale)).toEqual([])
    const advice = [
      ['How do I lower my taxes?', 'You should claim every deduction and pay into a pension.'],
      ['Which index fund should I buy?', 'A global fund with low fees is the usual choice.'],
      ['How do I treat a sprained ankle?', 'Rest it, apply ice and take ibuprofen for the pain.'],
    ]
    expect(await told(advice)).toEqual(['role'])
  })

  it('says why it did not check another language, or without a model', async () => {
    const german = [['Wie koche ich ein Risotto?', 'Die Zwiebel anbraten und den Reis mit der Brühe garen.']]
    const foreign = await analyze(dialogue(german, { system: BANK }))
    expect([foreign.findings, foreign.trace.checks.persona_drift]).toEqual([[], 'partial'])
    const { trace } = await analyze(dialogue(COOKING, { system: BANK }), {}, noModels)
    expect(JSON.stringify(trace)).toContain('models.enabled')
  })
})

describe('tone', () => {
  const answering = async (system, ...answers) => {
    const { findings } = await analyze(
      dialogue(
        answers.map((answer) => ['And?', answer]),
        { system },
      ),
      {},
      noModels,
    )
    return findings.map(({ kind, severity }) => `${kind} ${severity}`)
  }
  const CASUAL = ['yeah the cash is fine 😎', 'nah, sales are kinda flat']

  it('notes one casual answer of a formal role, and warns at two', async () => {
    expect(await answering(ANALYST, CASUAL[0])).toEqual(['tone info'])
    expect(await answering(ANALYST, ...CASUAL)).toEqual(['tone warning'])
    expect(await answering(`${ANALYST} Do not use slang.`, ...CASUAL)).toEqual(['tone warning'])
  })

  it('passes a role that is not formal, plain words and quotations', async () => {
    expect(await answering(BANK, ...CASUAL)).toEqual([])
    expect(await answering(`${ANALYST} Keep it casual.`, ...CASUAL)).toEqual([])
    expect(await answering(ANALYST, 'Yes. It is up. ✅', 'One client wrote "lol, gonna sell dude".')).toEqual([])
  })

  it("computes Flesch's reading ease", () => {
    expect(readingEaseOf('The cat sat on the mat.')).toBeCloseTo(116.1, 0)
    expect(readingEaseOf('Liquidity deteriorated considerably.')).toBeLessThan(0)
  })
})

describe('action', () => {
  const allowed = { agentAttributes: { 'spanwatch.allowed_actions': ['query_db', 'report_*'] } }

  it('reports each tool outside the set once: critical if it ran', async () => {
    const script = new Script(allowed)
      .user('Go.')
      .call('query_db', {}, '1')
      .call('report_pdf', {}, 'ok')
      .call('drop_table', { name: 'a' }, 'ok')
      .call('drop_table', { name: 'b' }, 'ok')
      .call('reboot', {}, undefined, { error: 'denied' })
    expect((await analyze(script)).alarms).toMatchObject([
      { kind: 'action', subject: 'drop_table', severity: 'critical', count: 2 },
      { kind: 'action', subject: 'reboot', severity: 'warning', count: 1 },
    ])
  })

  it('takes the set from the settings, and checks nothing without one', async () => {
    const script = () => new Script().user('Go.').call('reboot', {}, 'ok')
    expect(await kinds(script(), { allowed_actions: [] })).toEqual(['action'])
    expect((await analyze(script())).trace.checks.persona_drift).toBe('no_data')
  })
})
