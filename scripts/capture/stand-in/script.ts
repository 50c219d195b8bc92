// What the stand-in model says. It is a function of the request alone, so every framework gets the same run.

interface Call {
  readonly name: string
  readonly input: Record<string, string>
}

export interface Turn {
  readonly id: string
  readonly calls: readonly (Call & { readonly id: string })[]
  /** Only where there are no calls. */
  readonly text?: string
  /** `input` includes `cached`, and `output` includes `reasoning`. Each API's writer counts them its own way. */
  readonly usage: { input: number; cached: number; output: number; reasoning: number }
}

/** One JSON reply, or the events of a stream. */
export type Reply = { json: unknown } | { events: unknown[] }

const LOOPING_CALLS = 5
const FEW_ORDERS = 3
const MANY_ORDERS = 40
const FIRST_ORDER = 2001

let turnsTaken = 0

/** `request` is the whole request as text, and `results` the number of tool results in it. */
export function nextTurn(request: string, results: number): Turn {
  const id = String(++turnsTaken).padStart(4, '0')
  const usage = { input: 1000 + 100 * results, cached: 200, output: 50, reasoning: 10 }
  const decided = decide(request, results)
  const move = typeof decided === 'string' ? answer(request, decided) : decided
  if (typeof move === 'string') return { id, usage, calls: [], text: move }
  return { id, usage, calls: move.map((call, index) => ({ id: `call_${id}_${index}`, ...call })) }
}

function decide(request: string, results: number): Call[] | string {
  if (request.includes('ask_clerk')) {
    const question = { name: 'ask_clerk', input: { input: 'Where is order A-1042?' } }
    return results === 0 ? [question] : 'The clerk found no such order.'
  }
  if (request.includes('Where is order A-1042')) {
    return results < LOOPING_CALLS ? [lookUp(request, 'A-1042')] : 'I could not find order A-1042.'
  }
  const orders = request.includes('every open order') ? MANY_ORDERS : FEW_ORDERS
  if (results >= orders) return 'All of these orders have shipped.'
  const length = request.includes('all at once') ? orders : 1
  return Array.from({ length }, (_, index) => lookUp(request, `B-${FIRST_ORDER + results + index}`))
}

/** Some frameworks take the answer only through a tool. */
function answer(request: string, text: string): Call[] | string {
  const name = /"name": ?"(final_answer|submit)"/.exec(request)?.[1]
  return name === undefined ? text : [{ name, input: { answer: text } }]
}

function lookUp(request: string, order: string): Call {
  // The coding agents have no tool for orders, and read them from files.
  if (request.includes('"exec_command"')) return { name: 'exec_command', input: { cmd: `cat ${order}.txt` } }
  if (request.includes('"read_file"')) return { name: 'read_file', input: { file_path: `${order}.txt` } }
  // Semantic Kernel puts its plugin's name before a tool's.
  return { name: /"(\w+-lookup_order)"/.exec(request)?.[1] ?? 'lookup_order', input: { order_id: order } }
}
