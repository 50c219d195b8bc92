/** A vector for each stem, as it is stored. */
export interface StaticTable {
  readonly width: number
  /** With spaces between. */
  readonly stems: string
  /** `width` signed bytes for each stem, in base64. A rare stem's are greater. */
  readonly vectors: string
}
