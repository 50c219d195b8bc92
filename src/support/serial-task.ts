/** Runs one job at a time. Requests that come while it runs are served together by its next turn. */
export class SerialTask {
  private running: Promise<void> | undefined
  private isRequested = false

  constructor(
    private readonly job: () => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {}

  get isBusy(): boolean {
    return this.running !== undefined
  }

  request(): void {
    this.isRequested = true
    this.running ??= this.run()
  }

  /** Resolves when no turn is running or due. */
  async idle(): Promise<void> {
    while (this.running) await this.running
  }

  private async run(): Promise<void> {
    // Lets the rest of this turn of the event loop add to the work.
    await new Promise(setImmediate)
    while (this.isRequested) {
      this.isRequested = false
      await this.job().catch(this.onError)
    }
    this.running = undefined
  }
}
