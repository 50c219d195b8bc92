import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import type { Stretch } from './unescaped.ts'

/** The part of secretlint's interface for rules that its rules for keys use. Its own runner is asynchronous. */
interface LintRule {
  readonly meta: { readonly id: string }
  create(
    context: { createTranslator(): () => void; report(found: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string }): void }
}

/** These need a file, obey comments in the text, or take in more than the secret. Rules of ours cover their ground. */
const UNSUITED = /-(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/
const COULD_HOLD_A_KEY = /\w{20}/

/** Finds the keys and tokens of the services that secretlint knows. */
export function createVendorKeyFinder(): (text: string) => Stretch[] {
  const found: Stretch[] = []
  const context: Parameters<LintRule['create']>[0] = {
    createTranslator: () => () => {},
    report: ({ range: [start, end] }) => void found.push({ start, end }),
  }
  const checks = (rules as unknown as LintRule[])
    .filter(({ meta }) => !UNSUITED.test(meta.id))
    .map((rule) => rule.create(context, {}))
  return (content) => {
    if (COULD_HOLD_A_KEY.test(content)) for (const check of checks) check.file({ content })
    return found.splice(0)
  }
}
