// The agent that every framework plays, as in shop.py.
import { z } from 'zod'

export const AGENT = 'support'
export const INSTRUCTIONS = "You are a shop's support agent. Look orders up and tell the customer where they are."
export const TASKS = process.argv.slice(2)
export const VARIANT = process.env.CAPTURE_VARIANT
export const DESCRIPTION = 'Look an order up by its id.'
export const SCHEMA = z.object({ order_id: z.string() })

export async function lookupOrder({ order_id: id }) {
  if (id.startsWith('A')) return `No order matches ${id}.`
  return `Order ${id} has shipped, in a parcel of ${Number(id.slice(2)) % 97} items.`
}
