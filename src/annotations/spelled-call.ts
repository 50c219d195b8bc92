/** A call ends an answer. */
const TAIL_LENGTH = 4000
/** Closing brackets, fences and a model's special tokens. */
const ONLY_MARKUP = /^(?:[\s`\])]|<[^<>\n]{1,40}>)*$/
/** Between a tool's name and its arguments. */
const OPENS_ARGUMENTS =
  /^(?:\(\s{0,8}(?:\w{1,64} ?=|["'{)])|(?::\d{1,3})?(?:\s|<[^<>\n]{1,40}>|\[[A-Z_]{1,20}\]|(?:```)?json){1,8}\{|\{"|",\s{0,16}"(?:arguments|args|parameters|input)":)/
/** Before it, on its line: a marker, or a wrapper such as `print(default_api.`, but no words of a sentence. */
const OPENS_CALL = /(?:^|\n|>|\[[A-Z_]{1,20}\])[ [`]{0,4}(?:print\()?(?:\w{1,32}[.:])?$|to=functions\.$|"name": ?"$/
/** Code in these is shown to a reader. */
const PROGRAM_FENCE = /```(?!tool|json)[a-z]/

/** The tool, of those offered, whose call a text ends in, in whatever notation the model was trained on. */
export function spelledCallIn(text: string, tools: Iterable<string>): string | undefined {
  const tail = text.slice(-TAIL_LENGTH)
  const end = Math.max(tail.lastIndexOf(')'), tail.lastIndexOf('}'))
  if (end < 0 || !ONLY_MARKUP.test(tail.slice(end + 1, end + 200)) || PROGRAM_FENCE.test(tail)) return undefined
  for (const tool of tools) {
    const at = tail.lastIndexOf(tool, end)
    if (at < 0 || !OPENS_ARGUMENTS.test(tail.slice(at + tool.length, at + tool.length + 200))) continue
    if (OPENS_CALL.test(tail.slice(Math.max(0, at - 100), at))) return tool
  }
  return undefined
}

const RESULT_TAG = /<(?:tool_(?:response|result|output)|function_results?|observation)>/

/** Where a model goes on to write the result of its own call: the text before that. */
export function beforeOwnResult(text: string): string | undefined {
  const at = text.search(RESULT_TAG)
  return at > 0 ? text.slice(0, at).trimEnd() : undefined
}
