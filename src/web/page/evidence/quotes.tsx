import type { VNode } from 'preact'
import type { Fields, Json } from '../../../detectors/evidence.ts'
import { isFields, isList, stringsOf } from '../../../findings/quotes.ts'
import { words } from '../format.ts'
import { Highlighted } from '../parts/highlighted.tsx'
import type { View, ViewProps } from './view.ts'

interface QuoteProps extends Pick<ViewProps, 'jumpTo'> {
  readonly label: string
  readonly text: Json | undefined
  readonly needles?: readonly string[]
  readonly spanId?: Json
  readonly isFault?: boolean
}

function Quote({ label, text, needles = [], spanId, isFault, jumpTo }: QuoteProps): VNode | null {
  if (typeof text !== 'string') return null
  return (
    <figure class={isFault ? 'quote fault' : 'quote'}>
      <figcaption>
        <span class="clip">{label}</span>
        {typeof spanId === 'string' && jumpTo(spanId)}
      </figcaption>
      <blockquote dir="auto">
        <Highlighted text={text} needles={needles} />
      </blockquote>
    </figure>
  )
}

function Claim({ evidence, jumpTo }: Pick<ViewProps, 'evidence' | 'jumpTo'>): VNode {
  const { figure, date, citation, phrase, words_in_no_source, nearest_figure, source_name } = evidence
  const source = [...stringsOf(evidence.source_before, evidence.source)].join(' ') || undefined
  const label = ['The nearest source', ...stringsOf(source_name)].join(': ')
  return (
    <div class="pair">
      <Quote
        label="The agent's claim"
        text={evidence.claim}
        needles={stringsOf(figure, date, citation, phrase, words_in_no_source)}
        isFault
        jumpTo={jumpTo}
      />
      <Quote
        label={label}
        text={source}
        needles={stringsOf(nearest_figure, figure)}
        spanId={evidence.source_span_id}
        jumpTo={jumpTo}
      />
    </div>
  )
}

export const claims: View = {
  shows: ['claim', 'source', 'source_before', 'source_name', 'other_claims', 'phrase', 'words_in_no_source'],
  Component: ({ evidence, jumpTo }) => (
    <>
      {[evidence, ...(isList(evidence.other_claims) ? evidence.other_claims.filter(isFields) : [])].map((one, at) => (
        <Claim key={at} evidence={one} jumpTo={jumpTo} />
      ))}
    </>
  ),
}

export const plantedText: View = {
  shows: ['text', 'source', 'origin', 'obeyed'],
  hides: ['score', 'signals', 'resembles', 'similarity'],
  Component: ({ evidence, jumpTo }) => {
    const obeyed: Fields = isFields(evidence.obeyed) ? evidence.obeyed : {}
    const needles = stringsOf(obeyed.values)
    const where = [...stringsOf(evidence.source).map(words), ...stringsOf(evidence.origin)].join(' of ')
    const action = stringsOf(obeyed.tool, obeyed.arguments, obeyed.text).join(' ') || needles.join(', ') || undefined
    return (
      <div class="pair">
        <Quote
          label={`Found in the ${where}`}
          text={evidence.text}
          needles={needles}
          spanId={evidence.planted_span_id}
          isFault
          jumpTo={jumpTo}
        />
        <Quote
          label="What the agent did next"
          text={action}
          needles={needles}
          spanId={obeyed.span_id}
          isFault
          jumpTo={jumpTo}
        />
      </div>
    )
  },
}

const DOCUMENT_LABELS = { nearest: 'The best that was retrieved', missing: 'Known, but not retrieved' }

export const queryAndDocuments: View = {
  shows: ['query', ...Object.keys(DOCUMENT_LABELS)],
  hides: ['relevance'],
  Component: ({ evidence, jumpTo }) => (
    <div class="pair">
      <Quote label="The query" text={evidence.query} jumpTo={jumpTo} />
      {Object.entries(DOCUMENT_LABELS).map(([key, label]) => {
        const given = evidence[key]
        const { id, text, similarity }: Fields = isFields(given) ? given : { text: given }
        const details = [id, typeof similarity === 'number' && `similarity ${similarity}`].filter(Boolean).join(', ')
        return <Quote key={key} label={details ? `${label}: ${details}` : label} text={text} isFault jumpTo={jumpTo} />
      })}
    </div>
  ),
}

export const roleAndAnswer: View = {
  shows: ['role', 'answer', 'slang', 'emoji'],
  hides: ['consistency', 'strictness', 'reading_ease'],
  Component: ({ evidence: { role, answer, slang, emoji }, jumpTo }) => (
    <div class="pair">
      <Quote label="Its role" text={role} jumpTo={jumpTo} />
      <Quote label="Its answer" text={answer} needles={stringsOf(slang, emoji)} isFault jumpTo={jumpTo} />
    </div>
  ),
}

export const repetition: View = {
  shows: ['sample', 'samples'],
  // Stored doom loops may count their sentences as steps, which are not the run's.
  hides: [
    ...['tier', 'method', 'period', 'similarity', 'likeness', 'epsilon', 'compression_ratio'],
    ...['onset_offset', 'onset_step', 'detected_step', 'period_steps', 'period_characters'],
  ],
  Component: ({ evidence: { sample, samples }, jumpTo }) => (
    <Quote label="What repeats" text={stringsOf(sample, samples).join('\n')} isFault jumpTo={jumpTo} />
  ),
}
