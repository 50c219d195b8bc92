const KEY_KINDS = 'api|access|secret|private|account|auth|signing|encryption|master|subscription|license|app'

/** How each name of a secret ends. */
export const SECRET_NAME_ENDINGS =
  'pass(?:words?|wd|phrase)?|pwd|secrets?|credentials?|keys?|tokens?|authorization|cookies?'

const SECRET_NAME = new RegExp(
  `(?:pass(?:words?|wd|phrase)|secrets?|credentials?|(?:${KEY_KINDS})[_-]?keys?|token|(?:api|access|auth|bearer|refresh)[_-]?tokens|authorization|cookies?|[_.-]pwd)$`,
  'i',
)
/** `PWD` alone is a shell's folder, and `first_pass` no password. */
const SECRET_NAME_BY_CASE = /(?:_PASS|^[Pp]wd)$/
/** Cursors, and the tokens of language models. */
const OTHER_TOKEN = /(?:page|next|continuation|pagination|progress|first|per|max|eos|bos|pad|unk|stop)[_-]?token$/i

/** Whether what stands under this name, as a key, variable, header, tag or flag, is a secret. */
export function isSecretName(name: string): boolean {
  return (SECRET_NAME.test(name) || SECRET_NAME_BY_CASE.test(name)) && !OTHER_TOKEN.test(name)
}

/** Under a secret's name, these keys describe it, as in a tool's schema. */
export function describesSecret(key: string): boolean {
  return /^(?:type|title|description|format|required)$/.test(key)
}
