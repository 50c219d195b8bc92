import type { ModelRef } from './types.ts'

/** What frameworks call a provider, against the price list's id for it. */
const PROVIDER_SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/azure|^az\./, 'azure'],
  [/bedrock|amazon|^aws/, 'aws'],
  [/google|vertex|gemini|^gcp/, 'google'],
  [/^x[-_.]?ai\b/, 'x-ai'],
  [/anthropic/, 'anthropic'],
  [/openai/, 'openai'],
  [/mistral/, 'mistral'],
  [/^together/, 'together'],
  [/^fireworks/, 'fireworks'],
]
/** Runs on the user's own hardware, where no list price applies and the window is whatever they set. */
const SELF_HOSTED = /^(?:ollama|vllm|hosted_vllm|llama[-_.]?cpp|lm[-_]?studio|localai|sglang)/
const BEDROCK_PREFIX = /^(?:(?:us|eu|apac|global|us-gov|jp|au)\.)?(?:anthropic|meta|mistral|cohere|openai|deepseek)\./
const VERSION_SUFFIX = /(?:-v\d+:\d+|[-@]20\d\d-?\d\d-?\d\d|-latest|-0\d\d)$/
const WINDOW_SUFFIX = /-(\d{1,4})k$/
const WINDOW_TAG = /\[(\d{1,4})([km])\]$/
const INFORMAL_NAMES = new Map([
  ['gpt-4-128k', 'gpt-4-turbo'],
  ['gpt-4-8k', 'gpt-4'],
  ['gpt-35-turbo', 'gpt-3.5-turbo'],
  ['gpt-3.5', 'gpt-3.5-turbo'],
])

export function providerIdOf(provider: string): string {
  const name = provider.trim().toLowerCase()
  return PROVIDER_SPELLINGS.find(([spelling]) => spelling.test(name))?.[1] ?? name.split('.')[0] ?? name
}

export function isSelfHosted({ provider = '', model = '' }: ModelRef): boolean {
  return SELF_HOSTED.test(provider.toLowerCase()) || SELF_HOSTED.test(model.toLowerCase())
}

/** The name as given, then ever plainer forms: without its route (`openai/`, `us.anthropic.`) and its date. */
export function spellingsOf(model: string): string[] {
  const given = model.trim().toLowerCase()
  const untagged = given.replace(WINDOW_TAG, '')
  const unrouted = untagged.slice(untagged.indexOf('/') + 1)
  const last = untagged.slice(untagged.lastIndexOf('/') + 1)
  const bare = last
    .replace(/^(?!ft:)[a-z_-]+:(?=[a-z])/, '')
    .replace(BEDROCK_PREFIX, '')
    .replaceAll(' ', '-')
    .replace(/^gpt(?=\d)/, 'gpt-')
  const undated = bare.replace(VERSION_SUFFIX, '').replace(VERSION_SUFFIX, '')
  const formal = INFORMAL_NAMES.get(undated) ?? undated.replace(WINDOW_SUFFIX, '')
  return [...new Set([given, untagged, unrouted, last, bare, undated, formal])]
}

/** The provider that a name such as `groq/llama-3.3-70b-versatile` is routed to. */
export function routeOf(model: string): string | undefined {
  const route = /^([\w.-]+)[/:]/.exec(model)?.[1]
  return route === undefined ? undefined : providerIdOf(route)
}

/** `gpt-4-128k` and `claude-sonnet-4-5[1m]` say their own windows. */
export function windowInName(model: string): number | undefined {
  const name = model.trim().toLowerCase()
  const [, size, unit] = WINDOW_TAG.exec(name) ?? WINDOW_SUFFIX.exec(name) ?? []
  return size === undefined ? undefined : Number(size) * (unit === 'm' ? 1_000_000 : 1000)
}
