/** Whether a user has marked a finding wrong, or muted it. */
export function isDismissed({ mark, muted }: { readonly mark: string; readonly muted: boolean }): boolean {
  return mark === 'wrong' || muted
}
