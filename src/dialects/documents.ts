import { asName, asNumber, asObject, asText, isObject, unwrapJson } from '../support/json/values.ts'
import type { RetrievedDocument } from './operation.ts'
import { isPlaceholder } from './placeholders.ts'

/** How Python prints an object that has no text form. It tells nothing of what the document says. */
const PRINTED_OBJECT = /^<[\w.]+(?:\(.{0,500}\)| object at 0x\w+)>$/

/** A retriever's results in the shapes of the conventions, OpenInference, LangChain and LlamaIndex. */
export function readDocuments(value: unknown): RetrievedDocument[] | undefined {
  const parsed = unwrapJson(value)
  const list = isObject(parsed) ? (parsed.documents ?? parsed.output ?? parsed.outputs) : parsed
  return Array.isArray(list) ? list.map(readDocument) : undefined
}

function readDocument(value: unknown): RetrievedDocument {
  const outer = unwrapJson(value)
  if (!isObject(outer)) return { content: visible(asText(outer)) }
  const inner = outer.document ?? outer.kwargs ?? outer.node
  const fields = isObject(inner) ? inner : outer
  const content = fields.content ?? fields.page_content ?? fields.pageContent ?? fields.text ?? fields.document
  return {
    id: asName(fields.id ?? fields.id_ ?? asObject(fields.metadata).id),
    content: visible(asText(content ?? undefined)),
    score: asNumber(fields.score ?? outer.score),
  }
}

function visible(text: string | undefined): string | undefined {
  return text !== undefined && (isPlaceholder(text) || PRINTED_OBJECT.test(text)) ? undefined : text
}
