import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { isAbsolute, resolve } from 'node:path'
import { fetchHubFile, type HubOptions } from './hub.ts'

export interface ModelSource {
  /** `owner/name` on the hub, or a folder. */
  readonly name: string
  readonly onnxFile?: string
  /** The commit that `digests` were taken from, so that a later change on the hub breaks no install. */
  readonly revision?: string
  /** SHA-256 by file. Where these are given, no other file is looked for. */
  readonly digests?: Readonly<Record<string, string>>
}

/** Paths on disk. */
export interface EncoderFiles {
  readonly onnx: string
  readonly tokenizer: string
  readonly tokenizerConfig?: string
}

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/
const USUAL_ONNX_FILE = 'onnx/model.onnx'

/** A model whose answers a detector is fitted to, as its makers publish it. */
export interface PinnedModel {
  readonly name: string
  readonly revision: string
  readonly digests: Readonly<Record<'model.safetensors' | 'tokenizer.json' | 'tokenizer_config.json', string>>
}

export function pinnedFilesOf(model: PinnedModel, hub: HubOptions): Promise<EncoderFiles> {
  return new ModelFiles({ ...model, onnxFile: 'model.safetensors' }, hub).encoder()
}

/** The files of one model, wherever it is kept. */
export class ModelFiles {
  private readonly isFolder: boolean

  constructor(
    private readonly source: ModelSource,
    private readonly hub: HubOptions,
  ) {
    this.isFolder = isAbsolute(source.name) || !HUB_NAME.test(source.name)
  }

  async encoder(): Promise<EncoderFiles> {
    const tokenizer = await this.required('tokenizer.json')
    const tokenizerConfig = await this.optional('tokenizer_config.json')
    const isFlatFolder = this.isFolder && existsSync(resolve(this.source.name, 'model.onnx'))
    const onnxFile = this.source.onnxFile ?? (isFlatFolder ? 'model.onnx' : USUAL_ONNX_FILE)
    const onnx = await this.required(onnxFile)
    // A model of over 2 GB keeps its weights beside the graph.
    await this.optional(`${onnxFile}_data`)
    return { onnx, tokenizer, tokenizerConfig }
  }

  /** Empty where the model has no such file. */
  async json(path: string): Promise<Record<string, unknown>> {
    const found = await this.optional(path)
    return found === undefined ? {} : JSON.parse(await readFile(found, 'utf8'))
  }

  private async required(path: string): Promise<string> {
    const found = await this.find(path, false)
    if (found !== undefined) return found
    throw new Error(`${this.isFolder ? `the folder ${resolve(this.source.name)}` : 'the hub'} has no ${path} for it`)
  }

  private async optional(path: string): Promise<string | undefined> {
    const { digests } = this.source
    if (digests === undefined) return this.find(path, true)
    return path in digests ? this.required(path) : undefined
  }

  private async find(path: string, optional: boolean): Promise<string | undefined> {
    const { name, revision, digests } = this.source
    if (!this.isFolder) return fetchHubFile({ repo: name, path, revision, sha256: digests?.[path], optional }, this.hub)
    const local = resolve(name, path)
    return existsSync(local) ? local : undefined
  }
}
