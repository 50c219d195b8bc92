import { expect, test } from 'vitest'
import { temporaryFile } from '../../../test/support/serve.ts'
import { addMarks, faultyTracesOf, readLabels } from './labels.ts'

const A = '0af7651916cd43dd8448eb211c80319c'
const B = '4bf92f3577b34da6a3ce929d0e0e4736'
const read = (content) => readLabels(temporaryFile('labels', content), ['loop', 'cost'])

test.each(
  Object.entries({
    'JSON lines': `{"trace_id":"${A}","label":true,"kind":"x"}\n\n{"traceId":"${B}","label":false}`,
    'a JSON array': JSON.stringify(
      [
        { trace_id: A, label: 1 },
        { trace_id: B, label: 0 },
      ],
      null,
      2,
    ),
    CSV: `trace_id,label,note\n${A},yes,"looped,\nbadly"\n${B},no\nffff,,later\n`,
    "Excel's CSV": `\uFEFFsep=;\r\nTrace ID;Label\r\n${A.toUpperCase()};TRUE\r\n${B};FALSE\r\n;\r\n`,
    'UTF-16 with tabs': Buffer.from(`\uFEFFtrace\tlabel\n${A}\tbad\n${B}\tgood\n`, 'utf16le'),
    'a title and comments': `Labels, "week 3\n# trace_id, label\n\n;;\nTrace ID;Label\n${A};bad\n# later\n${B};good\n`,
    'a title in brackets': `[Draft] labels,,\ntrace_id,label,note\n${A},1,\n${B},0,`,
    'a commented header': `# Labels\n# trace_id,label\n${A},1\n${B},0`,
    'a code fence': `\`\`\`csv\ntrace_id,label\n${A},1\n${B},0\n\`\`\`\n`,
    'two files joined': `trace_id,label\n${A},1\ntrace_id,label\n${B},0`,
    'JSON lines below a comment': `# id, label\n{"id":"${A}","label":true}\n{"id":"${B}","label":false}`,
    'ids as other tools print them': `id, label\n0x${A.slice(1)}, 1\n4bf92f35-77b3-4da6-a3ce-929d0e0e4736, 0`,
  }),
)('reads %s', (_name, content) => {
  expect([...read(content)].map(([id, { general }]) => [id, general])).toEqual([
    [A, true],
    [B, false],
  ])
})

test('a label can be for some detectors only', () => {
  const labels = read(`trace_id,label,detector\n${A},true,"loop, cost"\n${B},loop,\n${B},false,cost`)
  expect(Object.fromEntries(labels.get(A).byDetector)).toEqual({ loop: true, cost: true })
  expect(Object.fromEntries(labels.get(B).byDetector)).toEqual({ loop: true, cost: false })
})

test.each([
  [`trace_id,label\n${A},maybe`, /line 2: the label "maybe"/],
  [`trace_id,label,detector\n${A},true,lop`, /Did you mean "loop"/],
  [`trace_id,label\n${A},true\n${A},false`, /line 3: an earlier line/],
  ['trace_id,label\n1.23E+31,true', /spreadsheet/],
  [`run,result\n${A},true`, /needs trace_id and label, and has: run, result/],
  [`{"trace_id":"${A}","label":true}\n{"trace`, /line 2/],
  [`Labels\n\ntrace_id,label\n${A},maybe`, /line 4: the label "maybe"/],
  [`Labels\nrun;result\n${A};true`, /needs trace_id and label, and has: run, result/],
  [`${A},true\ntrace_id,label\n${B},true`, /needs trace_id and label/],
  ['', /holds no labels/],
])('explains what is wrong with %j', (content, message) => {
  expect(() => read(content)).toThrow(message)
})

test('marks are labels for their detector, below those of the file', () => {
  const labels = read(`trace_id,label\n${A},false`)
  const mark = (trace_id: string, detector: string, verdict: string) => ({ trace_id, detector, verdict })
  const marks = [mark(A, 'loop', 'right'), mark(B, 'loop', 'wrong'), mark(B, 'loop', 'right'), mark(B, 'cost', 'wrong')]
  addMarks(labels, [...marks, mark('c', 'loop', 'none')])
  expect(Object.fromEntries(labels.get(B).byDetector)).toEqual({ loop: true, cost: false })
  expect(labels.size).toBe(2)
  expect(faultyTracesOf(labels)).toEqual(new Set([B]))
})
