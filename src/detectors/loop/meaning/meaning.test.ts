import { describe, expect, it } from 'vitest'
import { analyzeSpans, noModels, realModels } from '../../../../test/support/analyze.ts'
import { each, loopsIn, repeated } from '../../../../test/support/loops.ts'
import { kMeans } from './k-means.ts'

const LOCKED = [
  'The account is locked, so I cannot log in.',
  'I am unable to sign in because the account has been locked.',
  'Logging in is impossible while the account stays locked.',
  'Since the account is locked out, signing in fails.',
  'A lock on the account keeps me from logging in.',
  'I cannot get in, as this account is currently locked.',
]
const CACHE = [
  'Maybe the cache is stale and needs clearing.',
  'Perhaps I should clear the stale cache.',
  'It could be that old cache entries must be cleared.',
]
const NETWORK = [
  'The firewall might be blocking the connection.',
  'Possibly a firewall rule blocks our traffic.',
  'The connection could be blocked by the firewall.',
]
const DISK = [
  'The disk may have run out of space.',
  'Perhaps there is no free space left on the disk.',
  'It is possible that the disk is full.',
]
const inTurn = (...states) => states[0].flatMap((_, round) => states.map((state) => state[round]))
const speaking = (texts) => each(texts, (s, text) => s.say(text))
const kindsIn = async (script) => (await loopsIn(script, { models: realModels })).map(({ kind }) => kind)

describe('reworded loops', () => {
  it('finds one answer in six wordings, and not in five', async () => {
    expect(await kindsIn(speaking(LOCKED))).toEqual(['paraphrase'])
    expect(await kindsIn(speaking(LOCKED.slice(0, 5)))).toEqual([])
  })

  it('tells a synonym now and then from work through a list', async () => {
    const withSynonym = LOCKED.toSpliced(3, 0, 'Logging in is impossible while the account stays blocked.').slice(0, 6)
    expect(await kindsIn(speaking(withSynonym))).toEqual(['paraphrase'])
    const accounts = ['admin', 'guest', 'billing', 'support', 'backup', 'audit', 'sales']
    expect(
      await kindsIn(speaking(accounts.map((name) => `The ${name} account is locked, so I cannot log in.`))),
    ).toEqual([])
  })

  it('is not put off by a counter', async () => {
    expect(await kindsIn(speaking(LOCKED.map((text, i) => `Thought ${i}: ${text}`)))).toEqual(['paraphrase'])
  })

  it('finds a run that circles among two or three ideas', async () => {
    expect(await kindsIn(speaking(inTurn(CACHE, NETWORK)))).toEqual(['cluster'])
    expect(await kindsIn(speaking(inTurn(CACHE, NETWORK, DISK)))).toEqual(['cluster'])
  })

  it('lets a run go through ideas one after another', async () => {
    expect(await kindsIn(speaking([...CACHE, ...NETWORK, ...DISK]))).toEqual([])
  })

  it('lets an explanation go on about one subject', async () => {
    const explanation = [
      'The account is locked after too many failed logins.',
      'An administrator can unlock the account from the console.',
      'After unlocking, the password should be reset.',
      'Two-factor login would protect the account better.',
      'The login history shows where the attempts came from.',
      'Blocking that address will stop further lockouts.',
      'Finally, tell the owner that the account works again.',
    ]
    expect(await kindsIn(speaking(explanation))).toEqual([])
  })

  it('lets a user ask for other wordings', async () => {
    expect(await kindsIn(each(LOCKED, (s, text, i) => s.user(`Give me wording ${i}.`).say(text)))).toEqual([])
  })

  it('finds fruitless searches that share a meaning but few words', async () => {
    const queries = ['cheap car rental', 'inexpensive car hire', 'low cost automobile rental']
    expect(await kindsIn(each(queries, (s, query) => s.call('search', { query }, 'No results.')))).toEqual([
      'paraphrase',
    ])
  })

  it('finds agents that pass a task back and forth in new words', async () => {
    const yours = [
      'Please approve the budget first.',
      'I need your approval of the budget before I go on.',
      'The budget must first be approved by you.',
    ]
    const mine = [
      'Send me the project plan first.',
      'I need the plan for the project before anything else.',
      'First let me have your project plan.',
    ]
    const script = each(inTurn(yours, mine), (s, text, i) => s.agent(i % 2 ? 'finance' : 'planner', (a) => a.say(text)))
    expect(await kindsIn(script)).toEqual(['delegation'])
  })

  it('does not judge another language with an English model', async () => {
    const lines = [
      '今天的会议改到下午举行',
      '今天的报告已经发给经理',
      '今天的订单全部处理完毕',
      '今天的天气不适合出门',
      '今天的库存需要重新清点',
      '今天的客户没有新的问题',
    ]
    expect(await kindsIn(speaking(lines))).toEqual([])
  })
})

describe('the model tier', () => {
  it('keeps every step, also in a run that is flagged already', async () => {
    const texts = []
    const models = { ...realModels, keepStep: (text) => texts.push(text) }
    await loopsIn(repeated(4, (s) => s.call('get_order', { id: 8 }, 'open '.repeat(500))).say('It is open.'), {
      models,
    })
    expect(texts.map((text) => text.slice(0, 22))).toEqual([...Array(4).fill('get_order id:8 → open '), 'It is open.'])
    expect(Math.max(...texts.map((text) => text.length))).toBeLessThanOrEqual(320)
  })

  it('says so when there is no model', async () => {
    const { trace } = await analyzeSpans(speaking(LOCKED).end(), { only: ['loop'], models: noModels })
    expect(JSON.stringify(trace)).toContain('models.enabled')
  })
})

it('k-means separates groups whatever their order', () => {
  const at = (degrees) => Float32Array.of(Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180))
  expect(kMeans([0, 5, 170, 90, 175, 95, 2].map(at), 3)).toEqual([0, 0, 1, 2, 1, 2, 0])
})
