import { excerpt } from '../../../support/text.ts'
import type { Action } from '../reading/action.ts'
import type { Move } from '../reading/move.ts'

const ARGUMENTS_LENGTH = 120

export function sampleOfAction({ tool, call, answer }: Action): string {
  return `${excerpt(`${tool} ${call.arguments ?? ''}`, ARGUMENTS_LENGTH)} → ${excerpt(answer ?? call.error?.type ?? '')}`
}

export function sampleOfMove({ deeds: [deed], speech }: Move): string {
  return deed ? sampleOfAction(deed) : excerpt(speech ?? '')
}
