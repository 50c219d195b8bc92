export type LogFields = Readonly<Record<string, string | number | boolean | undefined>>

/** Where a component tells the operator about itself. Never given span content or credentials. */
export interface Logger {
  info(message: string, fields?: LogFields): void
  warn(message: string, fields?: LogFields): void
  error(message: string, fields?: LogFields): void
}

export const silentLogger: Logger = { info() {}, warn() {}, error() {} }
