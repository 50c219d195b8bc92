/** Lends each of its members to one borrower at a time, first come first served. */
export class Pool<T> {
  private readonly idle: T[] = []
  private readonly waiting: ((member: T) => void)[] = []
  private created = 0

  constructor(
    private readonly size: number,
    private readonly create: () => Promise<T>,
  ) {}

  async take(): Promise<T> {
    const member = this.idle.pop()
    if (member !== undefined) return member
    if (this.created >= this.size) return this.nextFree()
    this.created++
    try {
      return await this.create()
    } catch (error) {
      this.created--
      throw error
    }
  }

  give(member: T): void {
    const next = this.waiting.shift()
    if (next) next(member)
    else this.idle.push(member)
  }

  /** Waits for every member to come back, and keeps them. */
  drain(): Promise<T[]> {
    return Promise.all(Array.from({ length: this.created }, () => this.idle.pop() ?? this.nextFree()))
  }

  private nextFree(): Promise<T> {
    return new Promise((resolve) => this.waiting.push(resolve))
  }
}
