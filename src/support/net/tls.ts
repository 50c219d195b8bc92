import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createSecureContext } from 'node:tls'
import { z } from 'zod'
import { codeOf, messageOf, UserError } from '../errors.ts'

const path = z.string().min(1).optional()

export const serverTlsSchema = z.strictObject({
  cert: path.describe("A PEM file with the server's certificate chain. With `key`, it turns TLS on."),
  key: path.describe('A PEM file with the private key of that certificate.'),
  client_ca: path.describe('A PEM file of authorities. Clients must then show a certificate that one of them signed.'),
})

export const clientTlsSchema = z.strictObject({
  ca: path.describe("A PEM file of authorities to trust in place of the system's."),
  cert: path.describe('A PEM file with the client certificate, for mutual TLS.'),
  key: path.describe('A PEM file with the private key of that certificate.'),
  insecure: z.boolean().default(false).describe("Encrypt, but do not verify the server's certificate."),
})

/** Options for `https.createServer`. */
export interface ServerTls {
  cert: Buffer
  key: Buffer
  ca: Buffer | undefined
  requestCert: boolean
  rejectUnauthorized: boolean
}

/** Options for `https.Agent`. */
export interface ClientTls {
  cert?: Buffer
  key?: Buffer
  ca: Buffer | undefined
  rejectUnauthorized: boolean
}

function readPem(file: string, setting: string): Buffer {
  // Checked first, so that a key that was pasted here never reaches an error message.
  if (file.includes('-----BEGIN')) throw new UserError(`${setting} takes the path of a PEM file, not its text.`)
  try {
    return readFileSync(file)
  } catch (error) {
    throw new UserError(`Cannot read ${setting} (${file}): ${codeOf(error) ?? messageOf(error)}.`)
  }
}

function loadAuthorities(file: string | undefined, setting: string): Buffer | undefined {
  if (file === undefined) return undefined
  const pem = readPem(file, setting)
  try {
    // Node would take any text as a list of no authorities, and then refuse every peer.
    new X509Certificate(pem)
  } catch {
    throw new UserError(`${setting} (${file}) holds no PEM certificate.`)
  }
  return pem
}

function loadIdentity(
  files: { cert?: string | undefined; key?: string | undefined },
  section: string,
): { cert: Buffer; key: Buffer } | undefined {
  if (files.cert === undefined && files.key === undefined) return undefined
  if (files.cert === undefined || files.key === undefined) {
    throw new UserError(`${section}.cert and ${section}.key go together: set both.`)
  }
  const identity = { cert: readPem(files.cert, `${section}.cert`), key: readPem(files.key, `${section}.key`) }
  try {
    createSecureContext(identity)
  } catch (error) {
    throw new UserError(
      `${section}.cert and ${section}.key must be a PEM certificate and its unencrypted key (${messageOf(error)}).`,
    )
  }
  return identity
}

/** Undefined where TLS is off. `section` names the settings in errors, such as `receiver.tls`. */
export function loadServerTls(settings: z.output<typeof serverTlsSchema>, section: string): ServerTls | undefined {
  const identity = loadIdentity(settings, section)
  const ca = loadAuthorities(settings.client_ca, `${section}.client_ca`)
  if (identity) return { ...identity, ca, requestCert: ca !== undefined, rejectUnauthorized: ca !== undefined }
  if (ca) throw new UserError(`${section}.client_ca needs TLS: set ${section}.cert and ${section}.key too.`)
  return undefined
}

export function loadClientTls(settings: z.output<typeof clientTlsSchema>, section: string): ClientTls {
  const ca = loadAuthorities(settings.ca, `${section}.ca`)
  return { ...loadIdentity(settings, section), ca, rejectUnauthorized: !settings.insecure }
}
