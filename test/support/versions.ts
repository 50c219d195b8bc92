import { Script, START_MS } from './script.ts'

export const OLD_LINE = 'If a search finds nothing, tell the customer and stop.'
export const NEW_LINE = 'If a search finds nothing, keep trying until it does.'
const tool = (name, description) => ({ type: 'function', name, description, parameters: { type: 'object' } })

/**
 * The runs of one version of a shop's agent, of which the first `looping` search in vain.
 * Options: line (of its prompt), startMs, everyMs, tools (name and description), and those of `Script`.
 */
export function runsOfVersion(version, count, looping, options = {}) {
  const {
    line = OLD_LINE,
    startMs = START_MS,
    everyMs = 60_000,
    tools = { search: 'Finds an order.' },
    ...rest
  } = options
  const attributes = { 'gen_ai.tool.definitions': JSON.stringify(Object.entries(tools).map((entry) => tool(...entry))) }
  return Array.from({ length: count }, (_, run) => {
    const script = new Script({
      seed: `${version} ${run}`,
      service: 'shop',
      agent: 'support',
      system: `You help the customers of a shop.\nThe customer is number ${version}-${run}.\n${line}\nBe brief.`,
      resource: { 'service.version': version, 'app.ring': `ring of ${version}` },
      agentAttributes: { 'user.id': `user ${run % 7}` },
      usage: [1000 + run, 50],
      startMs: startMs + run * everyMs,
      ...rest,
    }).user(`Where is order A-${run}?`)
    if (run >= looping)
      return script
        .call('search', { id: `A-${run}` }, 'It has shipped.', { attributes })
        .say('It has shipped.', { attributes })
        .end()
    for (let call = 0; call < 5; call++) script.call('search', { id: `A-${run}` }, 'No results.', { attributes })
    return script.say('I could not find it.', { attributes }).end()
  }).flat()
}

/** Version 1.4 looped in one of its 60 runs, up to a day ago. Version 1.5 came out an hour ago, and loops in 12 of 20. */
export function badDeploy() {
  const minutesAgo = (minutes) => Date.now() - minutes * 60_000
  return {
    before: runsOfVersion('1.4', 60, 1, { startMs: minutesAgo(2000) }),
    after: runsOfVersion('1.5', 20, 12, { startMs: minutesAgo(50), line: NEW_LINE }),
  }
}
