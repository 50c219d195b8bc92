const LONGEST_PLACEHOLDER = 96
const PLACEHOLDER =
  /^"?(?:__redacted__|<redacted>|\[redacted\]|<elided>|<not specified>|<not serializable>|\[scrubbed due to '[^']*'\]|redacted-by-litellm|\[tool(?:-result)?: [\w.-]+\])"?$/i

/** Whether a sender wrote this in place of content that it withheld. */
export function isPlaceholder(text: string): boolean {
  return text.length <= LONGEST_PLACEHOLDER && PLACEHOLDER.test(text)
}
