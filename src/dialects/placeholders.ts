const LONGEST_PLACEHOLDER = 48
const PLACEHOLDER =
  /^"?(?:__redacted__|<redacted>|\[redacted\]|<elided>|<not specified>|<not serializable>|\[scrubbed due to '[^']*'\])"?$/i

/** Whether a sender wrote this in place of content that it withheld. */
export function isPlaceholder(text: string): boolean {
  return text.length <= LONGEST_PLACEHOLDER && PLACEHOLDER.test(text)
}
