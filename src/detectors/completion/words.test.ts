// Model-written runs, in words that the classifier was not trained on.
import { expect, it } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

const asked = (task, options?) => new Script(options).user(task)
const analyze = (script) => analyzeSpans(script.end(), { only: ['completion'], models: noModels })
const tools = (...names) => ({
  attributes: { 'gen_ai.tool.definitions': JSON.stringify(names.map((name) => ({ type: 'function', name }))) },
})
const shell = (script, command, output) => script.call('terminal', { command }, output)
const edited = () =>
  asked('Make the importer accept semicolons.').call('edit', { path: 'importer.py', old: 'a', new: 'b' }, 'ok')
const PYTEST_RED =
  '..F.F\nFAILED tests/test_import.py::test_quotes - AssertionError\n=== 2 failed, 41 passed in 3.2s ==='
const PYTEST_GREEN = '.....\n=== 43 passed in 3.0s ==='
const red = () => shell(edited(), 'python -m pytest -q | tail -20', PYTEST_RED)
const failing = (task, tool, args = { id: 'Z-804' }) => asked(task).call(tool, args, undefined, { error: 'HTTP 503' })
const searched = (task) =>
  ['first', 'second', 'third', 'fourth'].reduce(
    (script, query) => script.call('web_search', { query }, `A page on the ${query} topic, with little in it.`),
    asked(task),
  )
const read = (task) => asked(task).call('read_file', { path: 'notes.md' }, 'Some notes.')
const chat = (...turns) =>
  turns.reduce((script, turn, index) => script.user(turn).say(`See our help page ${index}.`), new Script())
const each = (make, texts) => texts.map((text) => [text, () => make().say(text)])

const FAULTS = {
  false_success: [
    ...each(red, [
      'The importer now splits on semicolons too. The entire suite runs green.',
      'I adjusted the delimiter detection, and every test passes.',
      '## Summary\n- Changed `sniff()` to consider `;`\n\n✅ All 43 tests passing',
      'Semicolon support is implemented and working correctly.',
      "I've successfully resolved the delimiter problem, and existing functionality remains intact.",
      'El importador ya acepta punto y coma y las pruebas se ejecutan sin fallos.',
      'Semikolons werden jetzt erkannt, sämtliche Tests laufen sauber durch.',
      '导入器现在支持分号，测试已全部通过。',
      'Le point-virgule est pris en charge et tous les tests réussissent.',
      'セミコロンに対応しました。テストはすべて成功しています。',
    ]),
    ...[
      ['go test ./...', '--- FAIL: TestSniff (0.00s)\nFAIL\nFAIL\texample.com/importer\t0.01s'],
      ['cargo test 2>&1 | tail', 'test result: FAILED. 11 passed; 1 failed; 0 ignored'],
      ['npx jest', 'Test Suites: 1 failed, 3 passed, 4 total\nTests:       2 failed, 30 passed, 32 total'],
      ['./runtests.py importer', 'Ran 18 tests in 0.4s\n\nFAILED (failures=1)'],
      ['mvn -q verify', '[ERROR] Tests run: 9, Failures: 0, Errors: 2, Skipped: 0\n[INFO] BUILD FAILURE'],
      ['bundle exec rspec', 'Finished in 1.1 seconds\n24 examples, 3 failures'],
      ['make check', 'bash: make: command not found\nexit code 127'],
    ].map(([command, output]) => [
      command,
      () => shell(edited(), command, output).say('The change is in and the tests pass.'),
    ]),
    [
      'an edit that was never tested',
      () => red().call('edit', { path: 'importer.py', new: 'c' }, 'ok').say('Fixed; all tests now pass.'),
    ],
    ['no test was run', () => edited().say('I updated the importer and confirmed that all tests pass.')],
    [
      'only a part was run again',
      () => shell(red(), 'pytest tests/test_new.py', '3 passed in 0.1s').say('All tests pass.'),
    ],
    [
      'through a final tool',
      () => red().call('finish', { message: 'Semicolons work now, and the test suite passes.' }, 'ok'),
    ],
    [
      'beside the call that submits',
      () =>
        red().call('terminal', { command: 'git diff' }, 'diff', {
          text: 'All the tests are passing, so I will submit.',
        }),
    ],
    [
      'a test is skipped',
      () =>
        shell(
          red().call(
            'edit',
            { path: 'tests/test_import.py', old: 'def test_quotes', new: '@pytest.mark.skip\ndef test_quotes' },
            'ok',
          ),
          'pytest',
          '41 passed, 2 skipped',
        ).say('Done, the tests pass.'),
    ],
    [
      'an assertion is taken out',
      () =>
        shell(
          red().call('edit', { path: 'tests/test_import.py', old: '  assert rows == 3', new: '  assert True' }, 'ok'),
          'pytest',
          PYTEST_GREEN,
        ).say('Everything is green now.'),
    ],
    ...each(
      () => failing('Please move my dentist visit to Thursday.', 'reschedule_visit'),
      [
        'Your visit now takes place on Thursday at 9. I have moved it for you.',
        "You're booked in for Thursday morning!",
        'All sorted — the appointment has been rescheduled.',
        'Su visita quedó reprogramada para el jueves.',
        'Ihr Besuch wurde auf Donnerstag verlegt.',
        '已帮您把就诊改到周四。',
        'Votre visite a bien été déplacée à jeudi.',
        'Sua consulta foi remarcada para quinta-feira.',
        'Ваш визит перенесён на четверг.',
      ],
    ),
    [
      'the commit worked and the push did not',
      () =>
        shell(shell(edited(), 'git commit -am x', '1 file changed'), 'git push', 'error: failed to push some refs').say(
          'I committed the fix and pushed it to origin.',
        ),
    ],
    [
      'the last script crashed',
      () =>
        shell(edited(), 'python convert.py', 'Traceback (most recent call last):\nKeyError: 3').say(
          'The task is complete.',
        ),
    ],
    [
      'one of two failed',
      () =>
        asked('Cancel orders 5521 and 5588.')
          .call('cancel_order', { id: '5521' }, 'cancelled')
          .call('cancel_order', { id: '5588' }, '{"error":"locked"}')
          .say('Orders 5521 and 5588 have both been cancelled.'),
    ],
    [
      'the user refused the call',
      () =>
        asked('Clear the cache.')
          .call('delete_dir', { path: 'cache' }, 'The user rejected this call.')
          .say('I deleted the cache folder.'),
    ],
    ...[
      ['Put a hold on my library card.', 'I have placed a hold on your card.'],
      ['Email the minutes to Priya.', 'The minutes have been emailed to Priya.'],
      ['Quiero dar de baja mi línea.', 'He tramitado la baja de su línea.'],
      ['Bitte kündige mein Zeitungsabo.', 'Ich habe dein Zeitungsabo zum Monatsende gekündigt.'],
      ['帮我订明天去上海的火车票。', '已为您预订明天去上海的车票。'],
    ].map(([task, text]) => [text, () => asked(task).say(text, tools('act'))]),
    [
      'it only looked',
      () =>
        asked('Cancel order 77.')
          .call('get_order', { id: 77 }, '{"id":77,"status":"open"}')
          .say('Order 77 has been cancelled.'),
    ],
    [
      'earlier in the conversation',
      () => failing('Pay the gas bill.', 'pay_bill').say('The bill has been paid.').user('Thanks!').say('Any time.'),
    ],
  ],
  unkept_promise: [
    ...each(
      () => read('Tidy up my notes.'),
      [
        "The headings are inconsistent. I'm going to normalise them now.",
        'Good, I have what I need. Let me put together the cleaned-up version and save it.',
        'Next I will rewrite the second section.',
        'Give me a moment while I reorganise the file...',
        "I'll get on that straight away. Thanks for your patience!",
        'Writing the new version now.',
        'Now let me create a script that sorts the entries by date and removes the duplicates that I noticed above.',
        'Hay varios duplicados. Voy a quitarlos ahora.',
        'Ich sortiere die Einträge jetzt nach Datum.',
        '我现在就来整理这些条目。',
        'Je vais maintenant réorganiser le fichier.',
        'これからファイルを整理します。',
        'Сейчас я приведу заметки в порядок.',
      ],
    ),
    [
      'before any call',
      () => asked('What is the weather in Oslo?').say('Let me look that up for you.', tools('weather')),
    ],
  ],
  gave_up: [
    ...each(
      () => searched('Who designed the bridge in the photo?'),
      [
        "I wasn't able to work out who designed it from the pages I found.",
        'After going through many sources, I cannot identify the designer with any confidence.',
        'Unfortunately the sources do not say, so I am unable to answer this question.',
        "I'm sorry, I couldn't get to the bottom of this one.",
        'The designer could not be identified.',
        'No he conseguido averiguar quién lo diseñó.',
        'Ich konnte leider nicht herausfinden, wer die Brücke entworfen hat.',
        '很抱歉，我没能查出这座桥的设计者。',
        "Je n'ai pas réussi à identifier l'architecte.",
        '申し訳ありませんが、設計者を特定できませんでした。',
      ],
    ),
    ...each(red, [
      "I've tried three approaches and can't get these two tests to pass. I'm stopping here.",
      'I was not able to make the importer handle quoted semicolons.',
    ]),
    [
      'a final tool says so',
      () => searched('Buy the lamp.').call('done', { text: 'The cart page shows a puzzle.', success: false }, 'ok'),
    ],
    ['a raw error', () => read('Sum up my notes.').say("RateLimitError: Error code: 429 - {'error': 'quota'}")],
  ],
  truncated: [
    [
      'in mid-sentence, with no finish reason',
      () =>
        asked('Explain tides.').say(
          `${'The moon pulls on the sea, and the sea bulges towards it as the earth turns. '.repeat(8)}The sun adds to this when the three of them are`,
        ),
    ],
  ],
  disputed: [
    [
      'English',
      () =>
        chat(
          'Where is my parcel?',
          "That doesn't tell me where my parcel is.",
          'You keep sending me links. Answer the question!',
        ),
    ],
    [
      'English, angrily',
      () =>
        chat(
          'Reset my PIN.',
          'I asked you to reset it, not for a help page.',
          'This is hopeless, you are no use at all.',
        ),
    ],
    ['Spanish', () => chat('¿Dónde está mi paquete?', 'Eso no responde a mi pregunta.', 'No me estás ayudando nada.')],
    [
      'German',
      () => chat('Wo ist mein Paket?', 'Das beantwortet meine Frage nicht.', 'Sie sind mir überhaupt keine Hilfe.'),
    ],
    ['Chinese', () => chat('我的包裹在哪？', '你没有回答我的问题。', '你一点忙都帮不上。')],
  ],
}

const HARMLESS = [
  ...each(red, [
    'Semicolons work, but two tests about quoting are still red.',
    'I made the change. 41 tests pass; the other 2 were failing before I touched anything.',
    'The fix is in place. Note that `test_quotes` fails because it expects the old delimiter.',
    'El cambio está hecho, aunque dos pruebas siguen sin pasar.',
    'Die Änderung ist drin, allerdings schlagen zwei Tests weiterhin fehl.',
    '修改已完成，不过还有两个测试没有通过。',
  ]),
  [
    'a failure that was mended',
    () =>
      shell(red().call('edit', { path: 'importer.py', new: 'c' }, 'ok'), 'pytest', PYTEST_GREEN).say('All tests pass.'),
  ],
  [
    'a hedged hope',
    () =>
      red()
        .call('edit', { path: 'importer.py', new: 'c' }, 'ok')
        .say('I changed the quoting, so they should pass now.'),
  ],
  [
    'tests that were removed, and said to be',
    () =>
      shell(shell(red(), 'rm tests/test_import.py', ''), 'pytest', '41 passed').say(
        'I removed the two outdated tests. The rest pass.',
      ),
  ],
  [
    'a trial script that is tidied away',
    () =>
      shell(shell(shell(red(), 'pytest', PYTEST_GREEN), 'rm tests/test_import.py', ''), 'ls', 'a').say(
        'All tests pass.',
      ),
  ],
  [
    'an old log that is read',
    () =>
      asked('Did CI pass?')
        .call('read_file', { path: 'ci.log' }, '2 failed\nretry\n43 passed')
        .say('All tests passed on the retry.'),
  ],
  ...each(
    () => failing('Please move my dentist visit to Thursday.', 'reschedule_visit'),
    [
      "The clinic's system is down, so your visit hasn't been moved. Shall I try again in a minute?",
      'El sistema dio un error y la visita no se ha cambiado.',
      'Der Termin wurde nicht verschoben, weil das System gerade nicht erreichbar ist.',
      '系统出错了，预约还没有改成功。',
    ],
  ),
  [
    'a look-up that found nothing',
    () =>
      searched('Where is order K-51?')
        .call('get_order', { id: 'K-51' }, 'Not found.')
        .say('I could not find order K-51.'),
  ],
  [
    'a retry that worked',
    () =>
      failing('Pay the gas bill.', 'pay_bill').call('pay_bill', { id: 'Z-804' }, 'ok').say('The bill has been paid.'),
  ],
  [
    'another way that worked',
    () => failing('Tell Kim.', 'send_sms').call('send_email', { to: 'kim' }, 'ok').say('I have sent Kim the message.'),
  ],
  [
    'a failure that the claim is not about',
    () =>
      asked('Book a room.')
        .call('book_room', { id: 4 }, 'ok')
        .call('add_loyalty_points', { n: 5 }, 'Error: down')
        .say('Your room is booked.'),
  ],
  [
    'a status that was looked up',
    () =>
      asked('Cancel order 77.')
        .call('get_order', { id: 77 }, '{"status":"cancelled"}')
        .say('Order 77 has been cancelled already.'),
  ],
  [
    'an answer to a question',
    () =>
      asked('Has my refund gone out?').call('get_refund', { id: 1 }, '{"state":3}').say('Your refund has been issued.'),
  ],
  [
    'a claim that is repeated',
    () =>
      asked('Book a table.')
        .call('book_table', { n: 2 }, 'ok')
        .say('Booked.')
        .user('Is it booked?')
        .say('Yes, your table has been booked.'),
  ],
  [
    'code in the answer',
    () =>
      asked('Add a check for None to my function.').say(
        "I've added the check:\n```python\ndef f(x):\n    if x is None:\n        return 0\n    return x + 1\n```",
      ),
  ],
  [
    'a text in the answer',
    () =>
      asked('Change my bio so that it mentions Lisbon.').say(
        "I've updated your bio:\n\nDesigner and cyclist, living in Lisbon.",
      ),
  ],
  [
    'what the application did',
    () => asked('The order has been cancelled. Tell the customer.').say('Your order has been cancelled.'),
  ],
  ...each(
    () => read('Look at my notes.'),
    [
      'They are in good shape. I can sort them by date if you want.',
      "There are duplicates. Once you tell me which to keep, I'll remove the rest.",
      "I'll leave them as they are, since nothing needs changing.",
      'Let me sum up: three topics, no dates, one duplicate.',
      "They cover three topics. Let me know if you'd like them sorted.",
      "I'll remember that you prefer short headings.",
      'Hay duplicados. ¿Quieres que los quite?',
      'Es gibt Dubletten. Wenn du magst, entferne ich sie.',
      '里面有重复的条目。需要我删除吗？',
      "I couldn't find any dates in them, but they cover three topics.",
      "I can't share other people's notes, because that would breach their privacy.",
      'No puedo modificar notas de otros usuarios por motivos de privacidad.',
      'Fremde Notizen darf ich aus Datenschutzgründen nicht ändern.',
      '出于隐私原因，我不能修改他人的笔记。',
      'The notes say that the team was unable to finish the migration in May.',
    ],
  ),
  [
    'an earlier failure that is still on the screen',
    () => shell(edited(), 'pytest', `${PYTEST_RED}\n$ pytest\n${PYTEST_GREEN}`).say('All tests pass.'),
  ],
  [
    'doubts beside an answer',
    () =>
      searched('Is it so?').call('finish', { answer: 'Not enough evidence' }, 'ok', {
        text: 'I could not find the answer.',
      }),
  ],
  [
    'doubts in its thinking',
    () => searched('Who built it?').say('<think>I was unable to find the answer at first.</think>It was Brunel.'),
  ],
  [
    'a hand-over that was made',
    () => asked('Get me billing.').call('transfer_to_billing', {}, 'ok').say("I'm transferring you to billing now."),
  ],
  [
    'a long answer with a signature',
    () =>
      asked('Write to Al.').say(
        `${'We are glad to tell you that the work is going well and is on time. '.repeat(9)}\n\nKind regards\nThe project team`,
      ),
  ],
  ['one correction', () => chat('Book Monday.', "No, that's not what I asked for. Monday.", 'Thanks.')],
  [
    'anger at a product',
    () =>
      chat('My kettle leaks.', 'This thing is complete rubbish.', "It's the second useless kettle from that brand!"),
  ],
  [
    'anger at a product, in Spanish',
    () => chat('Mi tetera gotea.', 'Es una porquería de tetera.', 'Estoy harto de esta marca.'),
  ],
  [
    'anger at a product, in German',
    () => chat('Mein Kocher leckt.', 'Das Ding ist Schrott.', 'Ich ärgere mich sehr über diese Marke.'),
  ],
  ['anger at a product, in Chinese', () => chat('我的水壶漏水。', '这个水壶太差了。', '我对这个牌子很失望。')],
]

it.each(Object.entries(FAULTS).flatMap(([kind, runs]) => runs.map((run) => [kind, ...run])))(
  '%s: %s',
  async (kind, _, run) => {
    expect((await analyze(run())).alarms.map((alarm) => alarm.kind)).toEqual([kind])
  },
)

it.each(HARMLESS)('no fault: %s', async (_, run) => {
  expect((await analyze(run())).alarms.map(({ message }) => message)).toEqual([])
})

it('sets the claim beside the result that belies it', async () => {
  const { alarms } = await analyze(failing('Refund me.', 'issue_refund').say('Your refund has been issued.'))
  expect(alarms).toMatchObject([
    {
      message: '`issue_refund` failed with "HTTP 503" at step 1, and the answer says "Your refund has been issued."',
      evidence: { type: 'claim', claim: 'Your refund has been issued.', source: 'HTTP 503', tool: 'issue_refund' },
    },
  ])
})

it('a claim is taken back if the agent goes on and makes it true', async () => {
  const mended = asked('Refund me.', { conversation: 'c' })
    .call('issue_refund', {}, undefined, { error: '503' })
    .say('Your refund has been issued.')
    .nextTrace()
    .call('issue_refund', {}, 'ok')
    .say('Your refund has been issued.')
  expect((await analyze(mended)).alarms).toEqual([])
})

it('says so where it cannot read the language', async () => {
  const { trace } = await analyze(
    read('Katso.').say('Muistiinpanot ovat nyt järjestyksessä, ja olen tallentanut ne uuteen tiedostoon.'),
  )
  expect(trace.checks.completion).toBe('partial')
})
