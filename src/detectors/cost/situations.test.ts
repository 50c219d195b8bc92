// Model-written runs, made after the check for `cache_miss`.
import { Script } from '../../../test/support/script.ts'
import { testSituations } from '../../../test/support/situations.ts'
import { asOpenInference, inNodes } from '../../../test/support/teams.ts'

const MANUAL = Array.from(
  { length: 700 },
  (_, n) => `Rule ${n}: returns of group ${n} need a receipt and the box.`,
).join('\n')
const OPENAI = { provider: 'openai', model: 'gpt-4.1' }
const CLAUDE = { provider: 'anthropic', model: 'claude-sonnet-4-5' }

/** Six calls. `each` gives a call's system prompt, tools and usage, and may change the script before it. */
function calls(options, each) {
  const script = new Script(options)
  for (let n = 0; n < 6; n++) {
    const { system = MANUAL, tools, tokens = 12_000 + 60 * n, read = 0, write, ask = `Question ${n}` } = each(n, script)
    const attributes = {
      'gen_ai.system_instructions':
        options.content === false ? undefined : JSON.stringify([{ type: 'text', content: system }]),
      'gen_ai.tool.definitions': tools && JSON.stringify(tools),
      'gen_ai.usage.cache_read.input_tokens': read ?? undefined,
      'gen_ai.usage.cache_write.input_tokens': write,
    }
    script.user(ask).say(`Answer ${n}`, { usage: [tokens, 20], attributes })
  }
  return script.end()
}

testSituations('cost', {
  cache_miss: {
    'tools in a random order': () =>
      calls(OPENAI, (n) => ({ tools: [0, 1, 2].map((k) => ({ name: `tool_${(k + n) % 3}` })) })),
    'old results are cleared one at a time': () =>
      calls(CLAUDE, (n, script) => {
        script.forget()
        for (let at = 0; at < 8; at++)
          script.user(at < n ? '[cleared]' : `Result ${at}\n${at === 7 ? MANUAL : 'short'}`)
        return { system: 'Work.', write: 11_900 }
      }),
    'German, with the user and date on top': () =>
      asOpenInference(
        calls({ provider: 'azure.ai.openai', model: 'gpt-4o' }, (n) => ({
          system: `Stand: 01.12.2026 10:1${n}\n${MANUAL}`,
        })),
      ),
    'Bedrock, with caching never turned on': () =>
      calls({ provider: 'aws.bedrock', model: 'anthropic.claude-sonnet-4-5-20250929-v1:0' }, () => ({ write: 0 })),
    'only the writes are reported': () =>
      calls(CLAUDE, (n) => ({ system: `Turn ${n}\n${MANUAL}`, read: null, write: 11_990 })),
    'a small model': () =>
      calls({ provider: 'openai', model: 'gpt-5-mini' }, (n) => ({
        system: `Budget left: ${90 - n}\n${MANUAL}`,
        tokens: 25_000,
      })),
    'a request id opens the prompt': () =>
      asOpenInference(calls(OPENAI, (n) => ({ system: `Request 9f3a${n}c\n${MANUAL}` }))),
    "a counter in a tool's description": () =>
      inNodes(
        calls(CLAUDE, (n) => ({ tools: [{ name: 'search', description: `${9 - n} searches left` }], write: 12_000 })),
      ),
    'a window that slides over the history': () =>
      calls(OPENAI, (n, script) => {
        script.forget()
        for (let at = n; at < n + 10; at++) script.user(`Entry ${at}. ${`Note ${at} of the ledger. `.repeat(150)}`)
        return { system: 'Keep the books.', tokens: 11_000 }
      }),
    'Chinese, with the time in one long line': () =>
      calls({ provider: 'deepseek', model: 'deepseek-chat' }, (n) => ({
        system: `现在是10点0${n}分，${'退货需要收据和原包装，'.repeat(4000)}`,
        tokens: 30_000 + n,
      })),
    'memories ahead of a long history, of which only the tools are read': () =>
      calls({ ...CLAUDE, conversation: 'c' }, (n, script) => {
        script.nextTrace().wait(30_000)
        return { system: `Known of the user: fact ${n}\n${MANUAL}`, tokens: 40_000, read: 3000, write: 36_900 }
      }),
    'with no content, the cache is written each time': () =>
      calls({ ...CLAUDE, content: false }, (n) => ({ tokens: 50_000 + 500 * n, write: 49_990 + 500 * n })),
    'the question comes before the document': () =>
      calls({ provider: 'gcp.gemini', model: 'gemini-2.5-pro' }, (n, script) => {
        script.forget()
        return { system: 'Answer from the text.', ask: `Question ${n}?\n${MANUAL}`, tokens: 12_000 }
      }),
  },
  none: {
    'two prompts in turn, each cached': () =>
      calls(OPENAI, (n) => ({ system: `Role ${n % 2}\n${MANUAL}`, read: n > 1 ? 11_776 : 0 })),
    'one change of the prompt': () =>
      calls(CLAUDE, (n) => ({ system: `Mode ${n > 2}\n${MANUAL}`, read: n % 3 ? 11_900 : 0 })),
    'other documents, with no content': () =>
      calls({ ...OPENAI, content: false }, (n) => ({ tokens: 9000 + ((n * 7) % 5) * 3000 })),
    'the time is at the end, and the rest is read': () =>
      calls(OPENAI, (n) => ({ system: `${MANUAL}\nIt is 10:0${n}.`, read: n && 11_776 })),
    'a customer who answers every ten minutes': () =>
      calls({ ...CLAUDE, conversation: 'c' }, (_, script) => script.nextTrace().wait(600_000) && { write: 11_900 }),
    'a local model': () => calls({ provider: 'ollama', model: 'qwen3:8b' }, (n) => ({ system: `${n}\n${MANUAL}` })),
    'no word of the cache': () => calls(OPENAI, (n) => ({ system: `${n}\n${MANUAL}`, read: null })),
    'other contracts of one size': () =>
      calls(
        OPENAI,
        (n, script) => script.forget() && { system: 'Summarise.', ask: MANUAL.replaceAll('group', `class ${n}`) },
      ),
    'large results, each read from the cache a turn later': () =>
      calls(CLAUDE, (n) => ({ tokens: 12_000 + 9000 * n, read: n && 3000 + 9000 * n, write: n ? 9000 : 12_000 })),
  },
})
