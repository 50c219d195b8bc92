import type { RetrievalOperation } from '../../dialects/operation.ts'
import { isEnglish, languageOf } from '../../text/language.ts'
import { defineDetector, type ModelContext } from '../detector.ts'
import type { ReportedIncident } from '../incident.ts'
import { lastQuestionIn } from '../shared/sources/answers.ts'
import { startEmptyCheck } from './empty.ts'
import { catalogueOf, KnownDocuments } from './missing.ts'
import { noAnswerProblem } from './no-answer.ts'
import { type RetrievalOptions, retrievalOptions } from './options.ts'
import { contentOf, type Document, type Problem, ProblemLog } from './problem.ts'
import { missingPartProblem } from './query-parts.ts'
import { type Ranking, rank } from './ranking.ts'
import { irrelevantProblem, lowPrecisionProblem } from './relevance.ts'
import { SameDocuments } from './same-documents.ts'
import { staleProblem } from './stale.ts'

const NO_CONTENT = "a retrieval's query or the text of its documents was not captured"
const NOT_ENGLISH = 'a retrieval is not in English, so whether its documents answer the question was not judged'
const MAX_FOREIGN_SHARE = 0.2

export const retrievalQuality = defineDetector({
  name: 'retrieval_quality',
  description: 'Retrievals whose documents cannot serve their query.',
  needs: "retrieval spans with their query and their documents' text",
  links: [{ leadsTo: ['missing_facts'] }],
  kinds: {
    empty: {
      description: 'Nothing was retrieved.',
      advice: 'Check that the index is filled, and that its filters and score threshold are not too tight.',
    },
    irrelevant: {
      description: 'No document bears on the query.',
      advice: 'Check that the index covers the subject, and that queries and documents use one embedding model.',
    },
    low_precision: {
      description: 'Most of the documents do not bear on the query.',
      advice: 'Retrieve fewer documents, set a score threshold, or add a reranker.',
    },
    coverage_gap: {
      description: 'No document addresses a part of the query, or they are on its topic without the answer.',
      advice: 'Search for each part on its own, add the missing content, and let the model say that it does not know.',
    },
    stale: {
      description: 'The documents are about another year or quarter than the one asked for.',
      advice: 'Index the documents of that period, and filter by date: embeddings hardly tell years apart.',
    },
    missing_document: {
      description: 'A document retrieved earlier, or listed in `documents`, fits far better than any returned.',
      advice: 'Check that this document is indexed, and that no filter leaves it out.',
    },
  },
  options: retrievalOptions,
  tunables: [
    { option: 'min_similarity', kinds: ['irrelevant', 'low_precision'], quietest: 0.05 },
    { option: 'no_answer_probability', kinds: ['coverage_gap'], quietest: 0.98 },
    { option: 'missing_margin', kinds: ['missing_document'], quietest: 0.6 },
  ],
  checks: [
    { scope: 'run', tier: 'text', start: startEmptyCheck },
    {
      scope: 'run',
      tier: 'text',
      start(context) {
        const log = new ProblemLog(context, 'period')
        return {
          onOperation(operation) {
            if (operation.kind !== 'retrieval' || operation.error || operation.documents?.length === 0) return
            const content = contentOf(operation)
            if (content) log.note(operation, staleProblem(content.query, content.documents))
            else context.skipped(NO_CONTENT)
          },
        }
      },
    },
    {
      scope: 'run',
      tier: 'model',
      start(context) {
        const log = new ProblemLog(context, 'relevance')
        // The two models' vectors do not compare, so each has a memory of its own.
        const newMemory = () => ({ known: new KnownDocuments(context.caches), same: new SameDocuments() })
        const [byDefault, byMultilingual] = [newMemory(), newMemory()]
        // A query of keywords shows no language, but the user's message that led to it does.
        let userText = ''
        async function judge(operation: RetrievalOperation): Promise<void> {
          const content = contentOf(operation)
          if (!content || content.documents.length === 0) return
          const isInEnglish = areEnglish(content.query, content.documents, userText)
          if (!isInEnglish) context.skipped(NOT_ENGLISH)
          const { models, options, caches } = context
          const isDefault = isInEnglish || options.multilingual
          const embed = (texts: readonly string[]) =>
            isDefault ? models.embed(texts) : models.embedMultilingual(texts)
          const ranking = await rank(content.query, content.documents, { models: { embed }, caches })
          if (!ranking) return
          const { known, same } = isDefault ? byDefault : byMultilingual
          const missing = await known.missingProblem(ranking, isDefault ? await catalogueOf(context) : [], options)
          const repeated = await same.problemOf(ranking)
          log.note(operation, missing ?? (await gravestProblem(ranking, repeated, isInEnglish, context)))
        }
        return {
          onOperation(operation) {
            if (operation.kind === 'model') userText = lastQuestionIn(operation, context.annotations) ?? userText
            return operation.kind === 'retrieval' ? judge(operation) : undefined
          },
        }
      },
    },
  ],
  merge: (incidents) => incidents.filter((incident) => !incidents.some((other) => explains(other, incident))),
})

function areEnglish(query: string, documents: readonly Document[], userText: string): boolean {
  const foreign = documents.filter(({ content }) => !isEnglish(content))
  return (
    isEnglish(languageOf(query) === undefined ? userText : query) &&
    foreign.length <= documents.length * MAX_FOREIGN_SHARE
  )
}

/** The first warning in the order of how much each explains, or else the first note. */
async function gravestProblem(
  ranking: Ranking,
  repeated: Problem | undefined,
  isInEnglish: boolean,
  context: ModelContext<RetrievalOptions>,
): Promise<Problem | undefined> {
  const { options, models } = context
  const bar = { ...options, isInEnglish }
  const checks = [
    () => irrelevantProblem(ranking, bar),
    () => repeated,
    () => (isInEnglish ? missingPartProblem(ranking, options, models) : undefined),
    () => (isInEnglish ? noAnswerProblem(ranking, context) : undefined),
    () => lowPrecisionProblem(ranking, bar),
  ]
  let note: Problem | undefined
  for (const check of checks) {
    const problem = await check()
    if (problem?.severity === 'warning') return problem
    note ??= problem
  }
  return note
}

/** Documents on another subject have other dates too, and those of another year lack the answer. */
function explains(other: ReportedIncident, incident: ReportedIncident): boolean {
  if (other.onset.spanId !== incident.onset.spanId || other.severity === 'info') return false
  return (
    (other.kind === 'irrelevant' && incident.kind === 'stale') ||
    (other.kind === 'stale' && incident.kind === 'coverage_gap')
  )
}
