import { flatMap, mapDefined } from '../../support/arrays.ts'
import { excerpt } from '../../support/text.ts'
import { tokensOf } from '../../text/words.ts'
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

/** The values that status fields take, in English, Spanish, German and Chinese. Those of two stages exclude each other. */
const STAGES = {
  done: stageOf(
    `delivered completed succeeded success successful(?:ly)? passed approved accepted confirmed paid resolved active on.time
    (?:entregad|completad|aprobad|confirmad|pagad|activ)[oa] zugestellt geliefert abgeschlossen erfolgreich genehmigt bestätigt bezahlt aktiv`,
    '送达 签收 已完成 成功 已批准 已通过 已确认 已支付',
  ),
  stopped: stageOf(
    `cancell?ed failed failure rejected declined denied expired suspended inactive
    (?:cancelad|anulad|rechazad|denegad|fallid|caducad|suspendid)[oa] storniert annulliert abgelehnt fehlgeschlagen abgelaufen gesperrt`,
    '取消 失败 拒绝 过期',
  ),
  open: stageOf(
    `pending processing queued running in.progress in.transit in.review unpaid overdue delayed
    pendiente en.tránsito retrasad[oa] ausstehend unterwegs verspätet`,
    '处理中 待处理 运输中 待支付 延误',
  ),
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
    details: { status: given.text },
  }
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
