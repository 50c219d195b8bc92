import type { ComponentChildren, VNode } from 'preact'
import { go, hrefWith, type Place } from '../state/place.ts'

interface Props {
  /** What changes in the URL. */
  readonly to: Place
  readonly class?: string
  readonly title?: string
  readonly 'aria-current'?: boolean
  readonly 'aria-label'?: string
  readonly tabIndex?: number
  readonly children: ComponentChildren
}

export function Link({ to, ...rest }: Props): VNode {
  const onClick = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return
    event.preventDefault()
    go(to)
  }
  return <a href={hrefWith(to)} onClick={onClick} {...rest} />
}

export function JaegerLink(props: { base: string | null; traceId: string; spanId?: string }): VNode | null {
  if (props.base === null) return null
  const href = `${props.base}/trace/${props.traceId}${props.spanId ? `?uiFind=${props.spanId}` : ''}`
  return (
    <a class="button" href={href} target="_blank" rel="noreferrer">
      {props.spanId ? 'Span' : 'Open'} in Jaeger ↗
    </a>
  )
}
