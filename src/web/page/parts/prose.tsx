import type { VNode } from 'preact'

/** One of spanwatch's own sentences, in which backticks enclose code. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>
}
