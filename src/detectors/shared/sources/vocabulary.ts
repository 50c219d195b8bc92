/** Negation, in the languages whose figures are read. */
export const NEGATION =
  /(?<!\p{L})(?:not(?! only| just)|no|never|cannot|unable|without|neither|nor|nicht|kein\p{L}{0,2}|nunca|sin|ningun\p{L}?|pas|não|non|не)(?!\p{L})|n['’]t\b|[不未没沒无無]|ません|ない/iu

/** Words before a figure that make it approximate. */
export const APPROXIMATELY =
  /(?:(?<!\p{L})(?:about|around|approx\w*\.?|roughly|nearly|almost|over|under|than|least|circa|ca\.|etwa|rund|fast|über|unos|unas|casi|aprox\w*|(?:cerca|más|alrededor) de|environ)|[~≈约約近]|超过|大概) ?\W{0,2}$/iu

/** A sentence with one of these says what may be, and not what is. */
export const CONDITION =
  /(?<!\p{L})(?:if|unless|until|when|once|whether|may|might|could|would|si|cuando|wenn|falls|sobald)(?!\p{L})|如果|可能|一旦/iu
