// What the stand-in model says. It is a function of the request alone, so every framework gets the same run.

export interface Turn {
  readonly id: string
  readonly call?: { readonly id: string; readonly name: string; readonly input: Record<string, string> }
  readonly text?: string
  /** `input` includes `cached`, and `output` includes `reasoning`. Each API's writer counts them its own way. */
  readonly usage: { input: number; cached: number; output: number; reasoning: number }
}

/** One JSON reply, or the events of a stream. */
export type Reply = { json: unknown } | { events: unknown[] }

const LOOPING_CALLS = 5
const LONG_RUN_CALLS = 40
const FIRST_ORDER = 2001

let turnsTaken = 0

/** `request` is the whole request as text, and `step` the number of tool results in it. */
export function nextTurn(request: string, step: number): Turn {
  const id = String(++turnsTaken).padStart(4, '0')
  const usage = { input: 1000 + 100 * step, cached: 200, output: 50, reasoning: 10 }
  const call = (tool: string, input: Record<string, string>) => {
    // Semantic Kernel puts its plugin's name before a tool's.
    const name = new RegExp(`"(\\w+-${tool})"`).exec(request)?.[1] ?? tool
    return { id, usage, call: { id: `call_${id}`, name, input } }
  }
  // The coding agents have no tool for orders, and read them from files.
  const lookUp = (order: string) => {
    if (request.includes('"exec_command"')) return call('exec_command', { cmd: `cat ${order}.txt` })
    if (request.includes('"read_file"')) return call('read_file', { file_path: `${order}.txt` })
    return call('lookup_order', { order_id: order })
  }
  const say = (text: string) => ({ id, usage, text })
  if (request.includes('ask_clerk')) {
    return step === 0 ? call('ask_clerk', { input: 'Where is order A-1042?' }) : say('The clerk found no such order.')
  }
  if (request.includes('Where is order A-1042')) {
    return step < LOOPING_CALLS ? lookUp('A-1042') : say('I could not find order A-1042.')
  }
  const orders = request.includes('every open order') ? LONG_RUN_CALLS : 3
  if (step < orders) return lookUp(`B-${FIRST_ORDER + step}`)
  return say('All of these orders have shipped.')
}
