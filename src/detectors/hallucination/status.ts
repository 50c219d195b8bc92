import { flatMap, mapDefined } from '../../support/arrays.ts'
import { excerpt } from '../../support/text.ts'
import { termsOf } from '../../text/terms.ts'
import { nameWords, tokensOf } from '../../text/words.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import { type Fault, nameOf } from '../shared/sources/faults.ts'
import type { Place } from '../shared/sources/source-index.ts'
import { CONDITION, NEGATION } from '../shared/sources/vocabulary.ts'

const stageOf = (spaced: string, unspaced: string): RegExp =>
  new RegExp(
    String.raw`(?<!\p{L})(?:${spaced.trim().split(/\s+/).join('|')})(?!\p{L})|${unspaced.replaceAll(' ', '|')}`,
    'iu',
  )

/** The values that status fields take, in English, Spanish, German and Chinese. */
const STAGES = {
  delivered: stageOf('delivered entregad[oa] zugestellt geliefert', '送达 签收'),
  shipped: stageOf('shipped dispatched in.transit enviad[oa] en.tránsito versandt unterwegs', '已发货 运输中'),
  done: stageOf(
    `completed succeeded success successful(?:ly)? passed approved accepted confirmed paid resolved active on.time
    (?:completad|aprobad|confirmad|pagad|activ)[oa] abgeschlossen erfolgreich genehmigt bestätigt bezahlt aktiv`,
    '已完成 成功 已批准 已通过 已确认 已支付',
  ),
  stopped: stageOf(
    `cancell?ed failed failure rejected declined denied expired suspended inactive
    (?:cancelad|anulad|rechazad|denegad|fallid|caducad|suspendid)[oa] storniert annulliert abgelehnt fehlgeschlagen abgelaufen gesperrt`,
    '取消 失败 拒绝 过期',
  ),
  open: stageOf(
    `pending processing queued running in.progress in.review unpaid overdue delayed
    pendiente retrasad[oa] ausstehend verspätet`,
    '处理中 待处理 待支付 延误',
  ),
}
/** For each stage that a claim gives, those that belie it. What was delivered was also shipped and paid for. */
const BELIED_BY: Record<Stage, readonly Stage[]> = {
  delivered: ['shipped', 'stopped', 'open'],
  shipped: ['stopped', 'open'],
  done: ['stopped', 'open'],
  stopped: ['delivered', 'shipped', 'done', 'open'],
  open: ['delivered', 'done', 'stopped'],
}
const STATUS_FIELD = /(?:^|[ ,])(?:status|state|estado|状态): ([^,]{1,30})/giu
/** It speaks of what is to come, or of what the agent itself did. */
const NO_REPORT = /\b(?:will|be|I|we|será|wird)\b|['’]ll\b|[将会]|预计/i
/** In a longer text, words such as "failed" are content. */
const MAX_NOTICE_LENGTH = 100
const MAX_CLAIMS = 6

type Stage = keyof typeof STAGES

interface Status {
  readonly stage: Stage
  readonly text: string
  readonly place: Place
}

/** A claim that puts something at another stage than the turn's results do: delivered, where it was cancelled. */
export function statusFault(answer: Answer, claim: Claim): Fault | undefined {
  const [claimed, ...others] = stagesIn(claim.text)
  if (!claimed || others.length > 0 || answer.claims.length > MAX_CLAIMS) return undefined
  if ([NEGATION, CONDITION, NO_REPORT].some((pattern) => pattern.test(claim.text))) return undefined
  const { places, failure } = answer.turn
  const statuses = flatMap(places, statusesIn)
  const ids = tokensOf(claim.text).filter((token) => /\d/.test(token) && token.length > 2)
  const named = statuses.filter(({ place }) => tokensOf(place.passage.text).some((token) => ids.includes(token)))
  const [given] = named.length > 0 ? named : statuses.length === 1 ? statuses : []
  if (!given || given.place.source !== places.at(-1)?.source) return undefined
  if (!BELIED_BY[claimed].includes(given.stage)) return undefined
  const isOfGoods = claimed === 'delivered' || claimed === 'shipped'
  if (named.length === 0 && !isOfGoods && !isAboutResult(answer, claim, claimed, given.place)) return undefined
  // The result may have that stage elsewhere, as a cancelled order has its payment. Or the answer gives both.
  const told = named.length > 0 ? named.map(({ place }) => place) : places
  if (told.some(({ passage }) => stagesIn(passage.text).includes(claimed))) return undefined
  if (answer.claims.some(({ text }) => stagesIn(text).includes(given.stage) || text.includes(given.text)))
    return undefined
  // A new booking or request is both made and pending, so only a look-up can belie "done" with "open".
  if (failure || (given.stage === 'open' && !answer.turn.onlyReads)) return undefined
  return {
    kind: 'contradiction',
    claim,
    place: given.place,
    basis: 'status_differs',
    message: `The answer says "${STAGES[claimed].exec(claim.text)?.[0]}" where ${nameOf(given.place)} gives "${excerpt(given.text)}".`,
    advice: `Tell the model to report the status that ${nameOf(given.place)} gives, or show it to the user from code.`,
    details: { status: given.text },
  }
}

/** Whether what the claim gives a status to is what was asked about or looked up, and not, say, its refund. */
function isAboutResult({ question }: Answer, { text }: Claim, stage: Stage, { source, passage }: Place): boolean {
  const subject = termsOf(
    text
      .slice(0, text.search(STAGES[stage]))
      .split(/[,;，]/)
      .at(-1) ?? '',
  )
  const known = [...termsOf(`${question} ${nameWords(source.name ?? '').join(' ')}`), ...passage.terms]
  return subject.length === 0 || subject.some((term) => known.includes(term))
}

function stagesIn(text: string): Stage[] {
  return (Object.keys(STAGES) as Stage[]).filter((stage) => STAGES[stage].test(text))
}

function statusesIn(place: Place): Status[] {
  const { passage, source } = place
  const fields = [...passage.text.matchAll(STATUS_FIELD)].map(([, value = '']) => value)
  const isNotice = passage.form === 'prose' && source.text.length <= MAX_NOTICE_LENGTH && !NEGATION.test(passage.text)
  return mapDefined(fields.length === 0 && isNotice ? [passage.text] : fields, (text) => {
    const [stage, ...others] = stagesIn(text)
    // `status: success` tells of the call, and not of what it asked about.
    return stage && others.length === 0 && !/^success$/i.test(text) ? { stage, text, place } : undefined
  })
}
