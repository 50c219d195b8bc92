import type { VNode } from 'preact'
import type { Comparison } from '../../../offline/compare/index.ts'
import { differenceLines, promptTitle } from '../../../offline/compare/wording.ts'
import { plural } from '../../../support/text.ts'
import { Panel } from '../parts/panel.tsx'

export function Differences({ comparison }: { comparison: Comparison }): VNode {
  return (
    <Panel title="What differed">
      <div class="differences">
        <ul>
          {differenceLines(comparison, String).map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
        {comparison.differences.prompts.map(({ agent, added, removed, omitted }) => (
          <figure key={agent}>
            <figcaption class="dim">{promptTitle(agent, String)}</figcaption>
            <pre dir="auto">
              {removed.map((line, at) => (
                <del key={at}>- {line}</del>
              ))}
              {added.map((line, at) => (
                <ins key={at}>+ {line}</ins>
              ))}
              {omitted > 0 && `And ${plural(omitted, 'more line')}.`}
            </pre>
          </figure>
        ))}
      </div>
    </Panel>
  )
}
