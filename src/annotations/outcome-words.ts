// How tools word an outcome, where no status, code or field gives it. Most have their English forms, and then the most
// common ones in Spanish, German, French, Portuguese, Chinese, Japanese and Russian.

const either = (english: RegExp, others: RegExp): RegExp => new RegExp(`${english.source}|${others.source}`, 'iu')

export const NOTHING = either(
  /\bno (?:\w{1,20} ){0,2}(?:results?|match(?:es)?|hits|found)\b|\b(?:could ?n[o']t|cannot|did ?n[o']t|unable to) (?:find|match)\b|\bnothing (?:was )?found\b|\b0 (?:results|matches|hits)\b/,
  /sin resultados|no (?:se )?(?:hay|encontr\p{L}{1,5})|keine? (?:treffer|ergebnis)|nichts gefunden|aucun résultat|nenhum resultado|未找到|没有找到|找不到|无结果|見つかりません|ничего не найдено/u,
)
export const NOT_FOUND = either(
  /\b(?:404|not ?found|no such|does ?n[o']t exist)\b/,
  /no existe|no encontrad[oa]|nicht (?:gefunden|vorhanden)|existiert nicht|introuvable|não encontrad[oa]|不存在|存在しません|не найден/u,
)
export const FAILED = either(
  /(?:error|exception|failure|fatal) ?[:!](?! ?(?:none|null|false|0)\b)|(?:^|: )(?:error|failed|invalid|traceback|cannot|unable)\b|\b(?:could not|did not|failed to|not (?:found|allowed|permitted)|denied|refused|forbidden|unauthori[sz]ed|timed out|no such file|too many requests|[1-9]\d{0,5} (?:tests? )?fail(?:ed|ing|ures?)|(?:build|tests?) failed|exit (?:code|status):? [1-9])/,
  /^(?:fehler|erreur|erro|ошибка)(?!\p{L})|no se (?:pudo|puede)|falló|denegad[oa]|no disponible|fehlgeschlagen|verweigert|nicht (?:erreichbar|verfügbar|möglich)|échoué|falhou|错误[:：]|失败|无法|不可用|没有权限|エラー[:：]|失敗|не удалось/u,
)
export const PENDING = either(
  /\b(?:running|pending|queued|in[ _]progress|processing|waiting|still \w{1,20}ing|not (?:yet|ready|finished|done)|no new (?:output|\w{1,20}))\b/,
  /en (?:curso|proceso|cola|cours|attente)|pendiente|procesando|läuft|ausstehend|in (?:arbeit|bearbeitung)|noch nicht|em andamento|处理中|进行中|运行中|排队|等待中|尚未|処理中|実行中|выполняется/u,
)
export const TRANSIENT = either(
  /\b(?:429|50[234]|rate[ _-]?limit\w{0,8}|too many requests|overloaded|bad gateway|connection (?:refused|reset)|unavailable|temporar\w{1,4}|time(?:d )?out|try again|econnre\w{1,6})\b/,
  /temporal|más tarde|vorübergehend|später|zeitüberschreitung|temporaire|暂时|稍后|超时|一時的|временно/u,
)
export const PERMANENT = either(
  /\b(?:40[0135]|422|invalid|unauthori[sz]ed|forbidden|denied|not (?:allowed|permitted)|(?:syntax|type|permission|validation) ?error)\b/,
  /denegad[oa]|no autorizad[oa]|no válid[oa]|inválid[oa]|verweigert|ungültig|keine berechtigung|interdit|没有权限|无权|无效|権限|запрещ/u,
)
export const REFUSED =
  /\b(?:user|operator|reviewer|policy) (?:has )?(?:rejected|denied|declined|refused|does ?n[o']t want)|\b(?:rejected|denied|declined|blocked) by (?:the )?(?:user|operator|reviewer|policy|hook)|\bnot approved\b/i
export const DONE = /\b(?:created|sent|posted|saved|added|booked|submitted|delivered)\b/i
export const NO_EFFECT =
  /\b(?:already|no (?:more|further|change|effect)|nothing (?:happened|changed|to)|unchanged|end of)\b/i

// Validators and frameworks write these in English, whatever the language of the run.
export const BAD_ARGUMENTS =
  /\bvalidation ?(?:error|failed)|\binvalid[ _](?:\w{1,20} )?(?:arguments?|param(?:eter)?s?|input|json)\b|\b(?:missing|unexpected|unknown) (?:\w{1,20} ){0,3}(?:arguments?|param(?:eter)?s?|field|property)\b|\b(?:is (?:a )?|field )required\b|\bis invalid\b|\binput should be\b|\bexpected \w{1,12}, received\b|-32602\b/i
/** An application's own dispatcher may write it in its language. */
export const NO_SUCH_TOOL =
  /(?:herramienta|werkzeug|outil|ferramenta|инструмент|工具|ツール)[^\n]{0,80}?(?: (?:no|nicht|n'|não|не) ?|unbekannt|desconocida|inconnu|不存在|未|ません)/iu
export const UNKNOWN_TOOL =
  /\b(?:unknown|no such|invalid|unavailable) (?:tool|function)\b|\b(?:tool|function)\b[^\n]{0,80}?\b(?:not found|does ?n[o']t exist|not (?:available|registered))|\bis not a valid tool\b|-32601\b|\b(?:NoSuchTool|ToolNotFound|UnknownTool)/i
export const RAW_ERROR = /^(?:(?:[\w.]{1,60} ?)?(?:Error|Exception)(?: code)?: \S|Traceback \(most recent)/
