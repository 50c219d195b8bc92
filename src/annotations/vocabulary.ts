import { wordSet } from '../text/words.ts'
import type { ToolUse } from './tool-use.ts'

// The closed vocabularies by which a call's effect is told, where neither the settings nor MCP's hints give it.

/** The verbs of tool names and sub-commands. */
export const VERBS: readonly (readonly [ToolUse, ReadonlySet<string>])[] = [
  [
    { effect: 'reads', purpose: 'lookup' },
    wordSet(`read get list search find lookup look view show fetch query grep glob describe inspect retrieve browse
      open cat ls check poll status extract calculate compute count peek tail head stat screenshot snapshot
      buscar consultar obtener listar leer suchen suche abfragen abrufen holen lesen`),
  ],
  [{ effect: 'reads', purpose: 'check' }, wordSet('test tests pytest lint build compile verify validate typecheck')],
  [
    { effect: 'writes' },
    wordSet(`write create put update edit set add append insert delete remove move rename copy save replace patch apply
      cancel commit install schedule overwrite restart upsert store remember annotate
      crear guardar borrar eliminar erstellen anlegen speichern löschen creer créer supprimer criar`),
  ],
  [
    { effect: 'sends' },
    wordSet(`send post book submit upload publish push deploy pay charge refund notify reply
      enviar pagar reservar senden buchen bestellen aufgeben zahlen envoyer payer`),
  ],
  [
    { effect: 'nothing', purpose: 'note' },
    wordSet('think thinking sequentialthinking reflect reason plan todo todos todowrite scratchpad'),
  ],
  [{ effect: 'waits' }, wordSet('wait sleep pause delay await esperar warten')],
  [
    { effect: 'unknown', purpose: 'relative' },
    wordSet('scroll swipe press key keypress increment decrement next advance forward zoom undo step'),
  ],
]

/** These make something when they open a name, as in `file_report`, but are as often nouns or mean a look. */
export const MAY_MAKE =
  wordSet(`make add place open file log record register reserve order transfer issue raise buy purchase
  email message invite tweet comment`)
export const MAKING_VERBS = wordSet('create insert schedule crear erstellen anlegen creer créer criar')
/** Others read what is written to these. */
export const PUBLISHED_WORDS = wordSet('issue comment gist ticket tweet message mail email pull pr review discussion')
/** Programs whose verb is a later word, as in `aws s3 sync`. */
export const PROGRAM_SUITES = wordSet('sudo aws gcloud gsutil az rclone docker kubectl helm terraform gh npm cargo')
/** What is done to a page or a screen. */
export const GESTURES = wordSet('click tap fill type input select hover')

export const HANDOFF =
  /\b(?:transfer (?:back )?to|hand ?(?:off|over|back)|delegate|(?:ask|call) (?:\w+ )?(?:agent|coworker))\b/
/** In the name of a tool that starts another agent. */
export const DELEGATING_WORDS = wordSet('agent subagent spawn assign dispatch task worker helper delegar delegieren')
/** In the label of the place in a prompt where another agent's work goes. */
export const WORK_WORDS =
  /output|result|finding|research|review|analy|draft|report|summary|following|folgende|siguiente|suivant|seguinte|以下|investigaci|\bplan\b|ergebnis|entwurf|bericht|recherche|résultat|rapport|brouillon|informe|borrador|hallazgo|análisis|relatório|结果|输出|报告|草稿|分析|結果|результат/
/** Thanks, farewells, offers of help and words for keeping silent: the formulas with which a talk says nothing. */
export const COURTESY =
  /\b(?:thank|welcome|pleasure|appreciate|(?:good)?bye|take care|great day|noted|received|confirmed|copy that|no action|acknowledg|understood|got it|agreed|stand(?:ing)? by|a?wait|assist|help|reply|respon[sd]|silen|quiet|nothing|nichts|dank|gern|tschüss|verstanden|warte|antwort|merci|plaisir|revoir|gracias|de nada|adiós|entendido|espera|obrigad|grazie|prego|ciao|a presto)|спасибо|пожалуйста|谢|客气|再见|收到|好的|回复|ありがと|承知|了解|よろしく|감사/iu
/** The label with which a prompt ends, to ask for the answer. */
export const ANSWER_CUE =
  /^(?:(?:your|final|the) )?(?:answer|response|output|result|summary|translation|analysis|review|report|plan|draft|antwort|ergebnis|respuesta|resultado|réponse|résultat|回答|输出|结果)$/i
/** The whole name of a tool through which an agent gives its answer. */
export const FINAL_TOOL =
  /^(?:(?:(?:submit|give|provide|return|attempt) )?(?:final (?:answer|result|response|output)(?: \w+)?|answer|completion)|finish|done|respond(?: to user)?|(?:finish|complete|end) task|(?:mark )?task (?:completed?|done)|return result)$/

export const COMMAND_KEYS = wordSet('command cmd script code action operation method')
export const QUERY_KEYS = wordSet('query q queries question keyword keywords term terms search')

export const IDLE_COMMAND = /^(?:true|:|(?:echo|printf)(?: [^$`*]*)?|#.*)$/
export const READING_COMMAND =
  /^(?:cd|ls|cat|head|tail|less|grep|egrep|rg|find|tree|wc|pwd|echo|which|stat|file|diff|sort|uniq|nl|ps|jq|sed -n|git (?:status|diff|log|show|grep|blame)|(?:kubectl|docker) (?:get|describe|logs|ps))(?: |$)/
export const CHECKING_COMMAND =
  /^(?:\S+ ){0,3}?(?:pytest|unittest|jest|vitest|tsc|mypy|eslint|make|test|build|lint)(?: |$)/
export const WRITING_COMMAND =
  /^(?:rm|mv|cp|mkdir|touch|tee|sed -i|git (?:add|commit|apply))(?: |$)|(?<![\d&=-])> ?(?!\/dev\/|&)[\w./]/
export const SENDING_COMMAND =
  /^(?:git push|scp|sendmail|mail|npm publish)(?: |$)|^(?:curl|wget)\b.{0,500}? (?:-[dFT]|--(?:data|form|upload-file|post)|-X ?(?:POST|PUT|PATCH|DELETE))/
export const SLEEP = /\b(?:sleep|start-sleep(?: -s\w{0,6})?|timeout \/t)[ (]{1,2}(?:[1-9]|0?\.\d{0,3}[1-9])/i
export const WRITING_SQL = /^(?:insert into|update \S{1,64} set|delete from|(?:create|alter|drop) table)\b/i

/** Of a tool's name, or of the words of a command. */
export const DESTROYING_WORDS = wordSet(
  'delete remove rm rmdir drop purge destroy erase wipe truncate unlink dropdb terminate borrar eliminar löschen supprimer',
)
export const PRESERVING_WORDS = wordSet(
  'copy cp rsync scp tar zip backup archive export dump upload migrate snapshot sync mysqldump mongodump exportar sichern',
)
/** These put something beyond recall, and rely on the steps before them. */
export const RELEASING_WORDS = wordSet('ship deploy publish fulfill fulfil dispatch provision activate')
export const UNDOING_WORDS = wordSet('cancel void revert undo delete remove')
export const PAYING_WORDS = wordSet('pay payment payout charge refund book booking reserve buy purchase')
