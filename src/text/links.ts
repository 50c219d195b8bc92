export interface Link {
  readonly text: string
  /** Without scheme, "www.", query, fragment or a final slash, in lower case. A DOI or arXiv id stands alone. */
  readonly address: string
  /** Empty for a DOI or arXiv id. */
  readonly host: string
  /** False for a bare "example.com/a", which vouches for a link but may as well be a file name. */
  readonly isExplicit: boolean
}

export const LINK = /\b(?:https?:\/\/|www\.)[^\s<>"'`\])}|\\]{1,2000}/gi
const PAPER_ID = /\b10\.\d{4,9}\/[^\s"'<>\])\\]{1,200}|(?<=arxiv(?:: ?|\.org\/(?:abs|pdf)\/))\d{4}\.\d{4,5}/gi
const BARE_LINK = /(?<![\w./-])(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,12}\b(?:\/[^\s<>"'`\])}|\\]{0,500})?/gi
/** A quick test, which every paper id and explicit link passes. */
export const MAY_HOLD_EXPLICIT_LINK = /[/]|www\.|arxiv/i
const TRAILING_MARKS = '.,;:!?*_/'

export function linksOf(source: string): Link[] {
  const text = source.replaceAll('\\/', '/')
  const papers = (text.match(PAPER_ID) ?? []).map((id) => withoutTrailingMarks(id))
  const withoutPapers = (text.match(LINK) ?? []).filter((link) => link.match(PAPER_ID) === null)
  return [
    ...papers.map((id) => ({ text: id, address: id.toLowerCase(), host: '', isExplicit: true })),
    ...withoutPapers.map((link) => webLink(link, true)),
    ...(text.match(BARE_LINK) ?? []).map((link) => webLink(link, false)),
  ]
}

function webLink(link: string, isExplicit: boolean): Link {
  const path = link.replace(/^(?:https?:\/\/)?(?:www\.)?/i, '').split(/[?#]/, 1)[0] ?? ''
  const address = withoutTrailingMarks(path).toLowerCase()
  return { text: withoutTrailingMarks(link), address, host: address.split('/', 1)[0] ?? '', isExplicit }
}

function withoutTrailingMarks(text: string): string {
  let end = text.length
  while (end > 0 && TRAILING_MARKS.includes(text.charAt(end - 1))) end--
  return text.slice(0, end)
}
