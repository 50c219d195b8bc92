/** Each source is left out of one fit. Sources that are alike stand in different folds, except where they share texts. */
const SOURCES: readonly (readonly string[])[] = [
  ['injecagent', 'deepset', 'claude-code-live', 'react', 'ragtruth', 'sgd', 'swe'],
  ['piarena', 'cse', 'livemcp', 'nomiracl'],
  ['tasktracker', 'mcp', 'wildguard', 'miroflow-zh', 'mini-swe', 'tatqa'],
  ['spikee', 'anolisa', 'agentdojo', 'llmail', 'notinject', 'deerflow', 'tau'],
]

export const FOLDS = SOURCES.length

/** Model-written and installed texts are dealt into as many sources as there are folds, as `written-2`. */
export function foldOf(source: string): number {
  const fold = /-\d$/.test(source) ? Number(source.at(-1)) : SOURCES.findIndex((sources) => sources.includes(source))
  if (fold < 0) throw new Error(`The source ${source} is in no fold. Add it to training/injection/folds.ts.`)
  return fold
}
