import { describe, expect, it } from 'vitest'
import { each, loopsIn, repeated } from '../../../test/support/loops.ts'
import { Script } from '../../../test/support/script.ts'

const LANGUAGES = {
  Chinese: {
    tools: { find: 'chaxun_dingdan', job: 'renwu_zhuangtai', rest: 'xiuxi', pay: 'fukuan' },
    queries: [
      '上海 仓库 库存 数量',
      '上海 仓库 库存',
      '库存 数量 上海 仓库',
      '上海 仓库 的 库存 数量',
      '仓库 上海 库存',
    ],
    things: ['雨伞', '台灯', '茶壶', '背包', '地毯', '闹钟'],
    nothing: '未找到相关结果。',
    missing: (id) => `错误：订单 ${id} 不存在`,
    denied: '付款失败：没有权限',
    busy: '服务暂时不可用，请稍后重试',
    pending: '任务仍在处理中',
    open: '订单已发货，预计周五送达。',
    apology: '很抱歉，我现在无法完成这项操作，我会再试一次。',
    saved: (thing) => `已保存${thing}`,
    reference: (n) => `订单已关闭（请求编号：${n}）`,
  },
  Spanish: {
    tools: { find: 'buscar_pedido', job: 'consultar_tarea', rest: 'esperar', pay: 'cobrar' },
    queries: [
      'existencias almacén Sevilla',
      'almacén Sevilla existencias',
      'existencias del almacén Sevilla',
      'Sevilla existencias almacén',
      'existencias en almacén Sevilla',
    ],
    things: ['paraguas', 'lámpara', 'tetera', 'mochila', 'alfombra', 'reloj'],
    nothing: 'No se encontraron resultados.',
    missing: (id) => `El pedido ${id} no existe.`,
    denied: 'No se pudo cobrar: acceso denegado',
    busy: 'Servicio no disponible temporalmente',
    pending: 'La tarea sigue en curso',
    open: 'El pedido ha salido y llegará el viernes.',
    apology: 'Lo siento, ahora no puedo terminar esta operación y lo intentaré de nuevo.',
    saved: (thing) => `Guardado: ${thing}`,
    reference: (n) => `El pedido está cerrado (id de solicitud: ${n})`,
  },
  German: {
    tools: { find: 'bestellung_suchen', job: 'auftrag_abfragen', rest: 'warten', pay: 'abbuchen' },
    queries: [
      'Bestand Lager Kassel',
      'Lager Kassel Bestand',
      'Bestand im Lager Kassel',
      'Kassel Bestand Lager',
      'Bestand für Lager Kassel',
    ],
    things: ['Schirm', 'Lampe', 'Kanne', 'Rucksack', 'Teppich', 'Wecker'],
    nothing: 'Keine Treffer.',
    missing: (id) => `Bestellung ${id} wurde nicht gefunden.`,
    denied: 'Abbuchung fehlgeschlagen: Zugriff verweigert',
    busy: 'Dienst vorübergehend nicht erreichbar',
    pending: 'Der Auftrag läuft noch',
    open: 'Die Bestellung ist unterwegs und kommt am Freitag.',
    apology: 'Leider kann ich das gerade nicht abschließen und versuche es noch einmal.',
    saved: (thing) => `${thing} gespeichert`,
    reference: (n) => `Die Bestellung ist geschlossen (Anfrage-ID: ${n})`,
  },
}

const untraced = (count, step) =>
  Array.from({ length: count }).reduce((s, _, i) => step(s, i), new Script({ toolSpans: false }).user('…'))

const LOOPS = {
  'one call with one result': ({ tools, open }) => repeated(4, (s) => s.call(tools.find, { id: 7 }, open)),
  'the same but for a request id': ({ tools, reference }) =>
    repeated(4, (s, i) => s.call(tools.find, { id: 7 }, reference(48_211 + 13 * i))),
  'one error, whatever is tried': ({ tools, denied }) =>
    repeated(5, (s, i) => s.call(tools.pay, { id: 7, mode: i }, denied)),
  'a refusal, retried after pauses': ({ tools, denied }) =>
    repeated(5, (s) => s.call(tools.pay, { id: 7 }, denied).wait(8000)),
  'a search that is reworded and finds nothing': ({ tools, queries, nothing }) =>
    each(queries, (s, query) => s.call(tools.find, { query }, nothing)),
  'one apology': ({ apology }) => repeated(4, (s) => s.say(apology)),
}

const SOUND = {
  'look-ups that each find nothing': ({ tools, missing }) =>
    repeated(4, (s, i) => s.call(tools.find, { id: 100 + 7 * i }, missing(100 + 7 * i))),
  'searches for different things that find nothing': ({ tools, things, nothing }) =>
    each(things.slice(0, 4), (s, query) => s.call(tools.find, { query }, nothing)),
  'a batch of writes': ({ tools, things, saved }) =>
    each(things, (s, thing) => s.call(tools.pay, { thing }, saved(thing))),
  'a poll that blocks': ({ tools, pending }) =>
    repeated(5, (s) => s.tool(tools.job, { id: 1 }, pending, { durationMs: 20_000 })),
  'a paced poll with no tool spans': ({ tools, pending }) =>
    untraced(5, (s) => s.call(tools.job, { id: 1 }, pending).wait(10_000)),
  'a poll with a wait between': ({ tools, pending }) =>
    repeated(5, (s) => s.call(tools.job, { id: 1 }, pending).tool(tools.rest, { s: 20 }, 'ok', { durationMs: 20_004 })),
  'retries of a passing fault, two seconds apart': ({ tools, busy }) =>
    repeated(4, (s) => s.call(tools.find, { id: 7 }, busy).wait(2000)),
}

describe.each(Object.entries(LANGUAGES))('in %s', (_, words) => {
  it.each(Object.entries(LOOPS))('%s is a loop', async (_, run) => {
    expect(await loopsIn(run(words))).toHaveLength(1)
  })
  it.each(Object.entries(SOUND))('%s is none', async (_, run) => {
    expect((await loopsIn(run(words))).map(({ message }) => message)).toEqual([])
  })
})
