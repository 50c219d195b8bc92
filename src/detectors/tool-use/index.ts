import { ALREADY_MADE } from '../../annotations/refusal.ts'
import type { Context, Processor } from '../detector.ts'
import { defineDetector } from '../detector.ts'
import { slipOfCall } from './bad-calls.ts'
import { DuplicateWrites } from './duplicate-write.ts'
import { ignoredErrorsIn } from './ignored-error.ts'
import { UnrunCalls } from './not-executed.ts'
import { optionsSchema, type ToolUseOptions } from './options.ts'
import { Slips } from './slips.ts'

function start(context: Context<ToolUseOptions>): Processor<void> {
  const { annotations } = context
  const slips = new Slips(context)
  const unrun = new UnrunCalls(annotations)
  const duplicates = new DuplicateWrites(context)
  return {
    onStep(step) {
      const calls = step.retrieval ? [] : annotations.calls(step)
      if (step.model?.output || calls.some(({ arguments: given }) => given !== undefined)) context.checked()
      for (const slip of unrun.in(step)) slips.add(slip)
      for (const call of calls) {
        const slip = slipOfCall(call, step, context)
        if (slip) slips.add(slip)
        else if (call.outcome === 'succeeded' && !unrun.isInDoubt(call)) slips.mend(call.name)
      }
      for (const incident of ignoredErrorsIn(step, annotations)) context.report(incident)
      duplicates.add(step, calls)
    },
    onProposal: (proposal) => duplicates.consider(proposal),
    onAgentEnd: (run) => slips.end(run),
  }
}

export const toolUse = defineDetector({
  name: 'tool_use',
  description: 'An agent calls its tools wrongly, builds on a call that failed, or pays or sends twice.',
  needs: "model outputs, or tool calls' arguments and results",
  family: 'repetition',
  refusal: `${ALREADY_MADE} Its result stands, and a second one would do the same thing twice.`,
  links: [
    { kinds: ['unknown_tool', 'bad_arguments', 'not_executed'], leadsTo: ['failed_call'] },
    { kinds: ['duplicate_write'], follows: ['no_progress'] },
  ],
  kinds: {
    unknown_tool: {
      description: 'It calls a tool that it was not offered.',
      advice: 'Check that the prompt names no tool that is not offered, and answer such a call with the list of tools.',
    },
    bad_arguments: {
      description: "A call's arguments are cut short, break the tool's schema, or are turned away as invalid.",
      advice: 'Validate arguments before the tool runs, and tell the model which one is wrong and what it may be.',
    },
    not_executed: {
      description: 'A call is written as text, and nothing runs it, or the model makes up its result.',
      advice: "Check that the model supports tool calls, and that its server's parser knows the form that it writes.",
    },
    ignored_error: {
      description: 'A destructive or outward step is built on a call that has just failed.',
      advice: 'Have the later tool check its own precondition, or ask for approval after a failure.',
    },
    duplicate_write: {
      description: 'One payment, message or booking is made twice, and both succeed.',
      advice: 'Give the tool an idempotency key, and make its result say plainly that it is done.',
    },
  },
  options: optionsSchema,
  tunables: [
    { option: 'slips_in_a_row', kinds: ['unknown_tool', 'bad_arguments', 'not_executed'], quietest: 20 },
    { option: 'slips', kinds: ['unknown_tool', 'bad_arguments', 'not_executed'], quietest: 100 },
  ],
  checks: [{ scope: 'agent', tier: 'text', start }],
})
