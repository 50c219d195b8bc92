// Model-written retrievals.
import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

async function findingsOf(queries, documents) {
  const script = new Script()
  for (const query of queries) script.retrieve(query, documents)
  const { findings } = await analyzeSpans(script.end(), { only: ['retrieval_quality'] })
  return findings.map(({ kind, severity }) => `${kind} ${severity}`)
}

const FRONT_MATTER = ['Welcome to the employee handbook.', 'This employee handbook replaces all earlier editions.']
const PARKING = 'Parking permits are issued by the front desk.'

test.each([
  ['coverage_gap warning', ['employee handbook sick leave', 'employee handbook dress code'], FRONT_MATTER],
  ['low_precision info', ['parking permits'], [PARKING, PARKING, PARKING, PARKING]],
  [
    'irrelevant warning',
    ['Wie kann ich mein Passwort für das Konto zurücksetzen?'],
    ['Die Linsen mit Kreuzkümmel zwanzig Minuten köcheln lassen.'],
  ],
  [
    'irrelevant warning',
    ['¿Cómo puedo cambiar la contraseña de mi cuenta?'],
    ['Los pingüinos anidan en las costas rocosas del sur.'],
  ],
  ['irrelevant warning', ['如何重置我的账户密码？'], ['企鹅在南方的岩石海岸上筑巢。']],
  ['stale warning', ['2025年的休假政策'], ['2021年的休假政策规定每年有十天假期。']],
])(
  '%s: %j',
  async (finding, queries, documents) => {
    expect(await findingsOf(queries, documents)).toEqual([finding])
  },
  300_000,
)

test.each([
  [
    ['parking permits', 'canteen opening hours'],
    [PARKING, 'The canteen opens from eight until three.'],
  ],
  [['如何重置我的账户密码？'], ['在登录页面点击“忘记密码”，然后按照邮件中的提示操作。']],
  [
    ['¿Cómo puedo cambiar la contraseña de mi cuenta?'],
    ['To change your password, open Settings and choose Security.'],
  ],
  [['Wie lange dauert der Versand nach Österreich?'], ['Pakete ins Ausland sind in der Regel nach fünf Werktagen da.']],
])(
  'is quiet: %j',
  async (queries, documents) => {
    expect(await findingsOf(queries, documents)).toEqual([])
  },
  300_000,
)
