/** Runs jobs one after another. A caller hears of its own job's failure, and later jobs do not share it. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve()

  take<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(job)
    this.last = result.catch(() => {})
    return result
  }

  /** Resolves when the jobs that were given so far are done. */
  async idle(): Promise<void> {
    await this.last
  }
}
