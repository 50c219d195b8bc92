// Model-written runs, made after the detector.
import { Script } from '../../../test/support/script.ts'
import { testSituations } from '../../../test/support/situations.ts'
import { asOpenInference, inNodes } from '../../../test/support/teams.ts'

const tool = (name, properties, more = {}) => ({
  type: 'function',
  function: { name, parameters: { type: 'object', properties, required: Object.keys(properties), ...more } },
})
const TEXT = { type: 'string' }
const TOOLS = [
  tool('get_forecast', { city: TEXT, unit: { enum: ['c', 'f'] } }),
  tool('create_event', { title: TEXT, guests: { type: 'array', items: TEXT } }, { additionalProperties: false }),
  tool('update_contact', { id: TEXT, address: { type: 'object', properties: { zip: TEXT }, required: ['zip'] } }),
  tool('set_volume', { level: { type: 'integer', maximum: 10 } }),
]
const offered = { attributes: { 'gen_ai.tool.definitions': JSON.stringify(TOOLS) } }
const fails = (error) => ({ ...offered, error })
const ask = (text = 'Please take care of it.', options) => new Script(options).user(text)
const sh = (s, command, output = '', exit_code = 0) => s.call('run_terminal_cmd', { command }, { output, exit_code })
const twice = (name, args, first, second, s = ask()) => s.call(name, args, first).call(name, args, second).say('Done.')

testSituations('tool_use', {
  unknown_tool: {
    "OpenAI Agents' words": () =>
      ask().call('lookup', {}, undefined, fails('ModelBehaviorError: Tool lookup not found in agent Helper')),
    "smolagents' words": () =>
      ask()
        .call('browse', {}, 'Unknown tool browse, should be one of: get_forecast, final_answer.')
        .say('I could not.'),
    "CrewAI's words": () =>
      ask()
        .call(
          'Search Web',
          {},
          "Action 'Search Web' don't exist, these are the only available Actions: get_forecast",
          offered,
        )
        .say('Sorry.'),
    'a French error': () => ask('Météo ?').call('meteo', {}, 'Outil inconnu : meteo', offered).say('Impossible.'),
    "Semantic Kernel's words": () =>
      ask()
        .call(
          'Weather-Get',
          {},
          'The tool call with name `Weather-Get` is not part of the provided tools, please try again',
          offered,
        )
        .say('No.'),
    'an error with no words': () => ask().call('get_tides', {}, undefined, fails('NoSuchToolError')),
    "Pydantic AI's words": () =>
      ask()
        .call('forecast', {}, "Unknown tool name: 'forecast'. Available tools: get_forecast", offered)
        .say('I could not.'),
    'a Spanish error': () =>
      ask('¿Tiempo?').call('ver_clima', {}, 'La herramienta ver_clima no está disponible.', offered).say('No puedo.'),
    "ADK's words": () =>
      ask().call('send_sms', {}, undefined, { error: 'ValueError: Function send_sms is not found in the tools_dict.' }),
    "Claude Code's words": () =>
      inNodes(
        ask()
          .call('Search', { q: 'x' }, '<tool_use_error>Error: No such tool available: Search</tool_use_error>')
          .say('Sorry.')
          .end(),
      ),
    'a Japanese error': () =>
      ask('天気は？').call('tenki', {}, undefined, fails('ツール tenki は存在しません')).say('できません。'),
    'a bare KeyError': () =>
      asOpenInference(
        ask().call('multi_tool_use.parallel', {}, undefined, fails("KeyError('multi_tool_use.parallel')")).end(),
      ),
    "LangChain's words": () =>
      inNodes(
        ask()
          .call('weather', { city: 'Graz' }, 'Error: weather is not a valid tool, try one of [get_forecast].', offered)
          .say('Sorry.')
          .end(),
      ),
    "the AI SDK's words": () =>
      ask().call(
        'getWeather',
        {},
        undefined,
        fails("Model tried to call unavailable tool 'getWeather'. Available tools: get_forecast."),
      ),
    'an MCP error that does not name it': () =>
      ask().call('list_alerts', {}, undefined, fails('MCP error -32601: Method not found')).say('I cannot.'),
    'a German error, with no tool spans': () =>
      ask('Wetter?', { toolSpans: false })
        .call('wetter_holen', {}, 'Fehler: Werkzeug wetter_holen ist unbekannt.', offered)
        .say('Das geht nicht.'),
    'a Chinese error': () =>
      asOpenInference(
        ask('天气？').call('query_weather', {}, '工具 query_weather 不存在', offered).say('无法查询。').end(),
      ),
    'the framework throws before any tool span': () =>
      ask().calls([{ name: 'book_table', args: {}, ran: false }], offered),
    'a name with a stray token in it': () =>
      ask().call(
        'get_forecast<|channel|>commentary',
        {},
        undefined,
        fails('Tool get_forecast<|channel|>commentary not found in agent Assistant'),
      ),
  },
  bad_arguments: {
    'null for a text': () =>
      ask().call('get_forecast', { city: null, unit: 'c' }, undefined, fails('city must be a string')).say('Failed.'),
    'a misspelt key': () =>
      ask()
        .call('set_volume', { lvl: 3 }, { isError: true, content: [{ type: 'text', text: 'level missing' }] }, offered)
        .say('Could not.'),
    'numbers among the guests': () =>
      ask()
        .call('create_event', { title: 'A', guests: [1, 2] }, '1 validation error for create_event', offered)
        .say('It failed.'),
    'a Chinese rejection': () =>
      ask('调音量').call('set_volume', { level: 99 }, '错误：参数超出范围', offered).say('失败了。'),
    'a contact is blanked': () => ask().call('update_contact', { id: '7' }, 'Updated.', offered).say('Done.'),
    'two objects run together': () =>
      ask().call('get_forecast', '{"city": "A"}{"city": "B"}', undefined, fails('Extra data')).say('Sorry.'),
    'an argument too many': () =>
      ask()
        .call('create_event', { title: 'A', guests: [], room: 4 }, undefined, fails('400 Bad Request'))
        .say('No luck.'),
    "Zod's words": () =>
      ask()
        .call(
          'get_forecast',
          { city: 7, unit: 'c' },
          'Invalid input for tool get_forecast: Type validation failed',
          offered,
        )
        .say('Sorry.'),
    'no arguments at all, in German': () =>
      ask('Wetter?').call('get_forecast', {}, 'Fehler: Stadt fehlt', offered).say('Das ging nicht.'),
    'arguments inside a text': () =>
      ask()
        .call(
          'get_forecast',
          { input: '{"city": "Graz"}' },
          undefined,
          fails('TypeError: missing 2 required positional arguments'),
        )
        .say('Failed.'),
    'cut at the limit': () =>
      ask().call('create_event', '{"title": "A very long', undefined, {
        error: 'Unterminated string',
        attributes: { ...offered.attributes, 'gen_ai.response.finish_reasons': ['length'] },
      }),
    'a framework that throws before the tool runs': () =>
      ask().calls([{ name: 'set_volume', args: { level: 'loud' }, ran: false }], offered),
    'a value outside the enum': () =>
      ask().call('get_forecast', { city: 'Graz', unit: 'kelvin' }, undefined, fails('400')).say('It did not work.'),
    'a text for a list, in Spanish': () =>
      asOpenInference(
        ask('Crea la cita.')
          .call('create_event', { title: 'Cita', guests: 'ana' }, 'Error: parámetros no válidos', offered)
          .say('No pude.')
          .end(),
      ),
    'a nested field is missing': () =>
      inNodes(ask().call('update_contact', { id: '7', address: {} }, { error: 'zip' }, offered).say('Failed.').end()),
    'JSON that does not parse': () =>
      ask()
        .call(
          'create_event',
          '{"title": "Lunch", "guests": ["a",]',
          undefined,
          fails('JSONDecodeError: Expecting value: line 1 column 35'),
        )
        .say('Sorry.'),
    'three times with no schema': () =>
      [1, 2, 3]
        .reduce(
          (s, n) => s.call('add_row', { value: n }, "TypeError: add_row() got an unexpected keyword argument 'value'"),
          ask(),
        )
        .say('Stuck.'),
    'over the maximum, with no tool spans': () =>
      ask('Louder', { toolSpans: false })
        .call('set_volume', { level: 50 }, 'Input should be less than or equal to 10', offered)
        .say('It is loud now.'),
    'a booking goes ahead with no guests': () =>
      ask().call('create_event', { title: 'Review' }, { id: 'evt_1', status: 'created' }, offered).say('Invited all.'),
  },
  not_executed: {
    "Hermes' tags after German words": () =>
      ask('Wetter?').say(
        'Einen Moment.\n<tool_call>\n{"name": "get_forecast", "arguments": {"city": "Ulm"}}\n</tool_call>',
        offered,
      ),
    "Mistral's newer form": () => ask().say('[TOOL_CALLS]get_forecast[ARGS]{"city": "Ulm"}', offered),
    "GLM's tags": () =>
      ask().say('<tool_call>get_forecast\n<arg_key>city</arg_key>\n<arg_value>Ulm</arg_value>\n</tool_call>', offered),
    'bare JSON': () => ask().say('{"name": "set_volume", "parameters": {"level": 3}}', offered),
    'a line of ReAct': () =>
      ask().say('Thought: I need the weather.\nAction: get_forecast\nAction Input: {"city": "Ulm"}', offered),
    "Harmony's channel": () =>
      ask().say(
        '<|channel|>commentary to=functions.get_forecast <|constrain|>json<|message|>{"city":"Lyon"}<|call|>',
        offered,
      ),
    "Qwen's function tags": () =>
      ask().say(
        '<tool_call>\n<function=get_forecast>\n<parameter=city>\nLyon\n</parameter>\n</function>\n</tool_call>',
        offered,
      ),
    "Kimi's tokens": () =>
      ask().say(
        '<|tool_calls_section_begin|><|tool_call_begin|>functions.get_forecast:0<|tool_call_argument_begin|>{"city": "Lyon"}<|tool_call_end|><|tool_calls_section_end|>',
        offered,
      ),
    'a plain call after a Spanish sentence': () =>
      ask('¿Tiempo?').say('Voy a consultarlo.\n\nget_forecast({"city": "Lyon", "unit": "c"})', offered),
    "the API's own JSON": () =>
      ask().say(
        '{"tool_calls": [{"type": "function", "function": {"name": "get_forecast", "arguments": "{}"}}]}',
        offered,
      ),
    'a call, and a result that it made up': () =>
      ask().say(
        '<tool_call>{"name": "get_forecast", "arguments": {"city": "Lyon"}}</tool_call>\n<tool_response>{"temp": 21}</tool_response>\nIt is 21 degrees.',
        offered,
      ),
    "Mistral's marker": () =>
      ask().say('[TOOL_CALLS][{"name": "get_forecast", "arguments": {"city": "Lyon", "unit": "c"}}]', offered),
    "Llama's tag": () =>
      ask().say('<|python_tag|>{"name": "get_forecast", "parameters": {"city": "Lyon", "unit": "c"}}', offered),
    'a call as Python writes it': () => ask().say('[get_forecast(city="Lyon", unit="c")]', offered),
    'invoke and parameter tags': () =>
      asOpenInference(
        ask()
          .say(
            'I will check.\n<function_calls>\n<invoke name="get_forecast">\n<parameter name="city">Lyon</parameter>\n</invoke>\n</function_calls>',
            offered,
          )
          .end(),
      ),
    "DeepSeek's tokens, in Chinese": () =>
      ask('天气？').say(
        '我来查一下。<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>get_forecast<｜tool▁sep｜>{"city": "北京"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
        offered,
      ),
    'a made-up observation': () =>
      ask().say(
        'Action: get_forecast\nAction Input: {"city": "Lyon"}\nObservation: 21 degrees\nFinal Answer: It is 21 degrees.',
        offered,
      ),
    'a block of JSON, in French': () =>
      inNodes(
        ask('Météo ?')
          .say('Je vérifie.\n```json\n{"tool": "get_forecast", "args": {"city": "Lyon"}}\n```', offered)
          .end(),
      ),
    "Gemini's tool code": () =>
      ask().say('```tool_code\nprint(default_api.get_forecast(city="Lyon", unit="c"))\n```', offered),
  },
  ignored_error: {
    'a zip fails, and the folder goes': () =>
      sh(sh(ask(), 'zip -r /mnt/old.zip reports', 'zip I/O error', 15), 'rm -rf reports').say('Archived.'),
    'a backup fails, and the bucket is purged': () =>
      ask()
        .call('backup_bucket', { bucket: 'media-eu' }, { ok: false })
        .call('purge_bucket', { bucket: 'media-eu' }, { ok: true })
        .say('Done.'),
    'validation fails, and it publishes': () =>
      ask()
        .call('validate_article', { id: 'a-19' }, { success: false })
        .call('publish_article', { id: 'a-19' }, 'Published.')
        .say('Live.'),
    'a reservation fails, and the card is charged': () =>
      ask()
        .call('reserve_seat', { booking: 'K-501' }, { error: 'sold out' })
        .call('charge_card', { booking: 'K-501', amount: 80 }, { id: 'ch_1' })
        .say('Booked.'),
    'an account is not made, and a mail says that it is': () =>
      ask()
        .call('create_account', { email: 'li@x.test' }, undefined, { error: '500' })
        .call('send_email', { to: 'li@x.test', body: 'Your account has been created.' }, 'ok'),
    'a refund fails, and the customer is told that it is issued': () =>
      inNodes(
        ask()
          .call('issue_refund', { order: '5512' }, undefined, { error: '502' })
          .call('send_sms', { phone: '+15550100', text: 'Your refund for order 5512 has been issued.' }, 'queued')
          .end(),
      ),
    'rsync fails, and the source is removed': () =>
      sh(
        sh(ask(), 'rsync -a /srv/media/ backup:/media/', 'rsync: connection unexpectedly closed', 12),
        'sudo rm -rf /srv/media',
      ).say('Moved.'),
    'a snapshot fails, and the volume is deleted': () =>
      ask()
        .call('create_snapshot', { volume_id: 'vol-0a1' }, { error: 'LimitExceeded' })
        .call('delete_volume', { volume_id: 'vol-0a1' }, 'ok')
        .say('Done.'),
    'the build fails, and it publishes': () =>
      sh(sh(ask(), 'npm run build', 'error TS2304', 2), 'npm publish').say('Published.'),
    'the error names the source': () =>
      ask()
        .call('copy_file', { source: 'q3.xlsx', destination: 'archive/' }, 'Error: could not copy q3.xlsx: disk full')
        .call('delete_file', { path: 'q3.xlsx' }, 'Deleted.')
        .say('Archived.'),
    'Spanish tools': () =>
      ask('Archiva.')
        .call('exportar_clientes', { lista: 'antiguos' }, 'Error: no se pudo exportar')
        .call('eliminar_clientes', { lista: 'antiguos' }, 'Eliminados.')
        .say('Listo.'),
    'a transfer fails, and a French mail says that it was made': () =>
      ask('Paie.')
        .call('transfer_money', { invoice: 'F-2291' }, undefined, { error: 'insufficient funds' })
        .call('send_email', { to: 'c@f.test', body: 'Nous avons payé la facture F-2291.' }, 'ok'),
    'a dump fails, and the database is dropped': () =>
      sh(sh(ask(), 'pg_dump shop -f /mnt/shop.sql', 'No space left on device', 1), 'dropdb shop').say('Done.'),
    'an upload fails, and the files go': () =>
      sh(sh(ask(), 'aws s3 sync ./photos s3://vault/photos', 'AccessDenied', 1), 'rm -rf ./photos').say('Moved.'),
    'a payment fails, and the order ships': () =>
      ask()
        .call('charge_card', { order_id: 'A-771' }, { error: 'card_declined' })
        .call('ship_order', { order_id: 'A-771' }, { status: 'shipped' })
        .say('On its way.'),
    'the tests fail, and it deploys': () =>
      ask()
        .call('run_tests', { branch: 'release-4' }, '3 tests failed')
        .call('deploy', { branch: 'release-4' }, 'Deployed.')
        .say('Live.'),
    'an archive fails, with a look between': () =>
      ask()
        .call('archive_mailbox', { user: 'jlee' }, undefined, { error: 'quota exceeded' })
        .call('get_user', { user: 'jlee' }, { active: false })
        .call('delete_mailbox', { user: 'jlee' }, 'Deleted.')
        .say('Done.'),
    'an export fails, in Chinese': () =>
      ask('归档')
        .call('export_table', { table: 'orders_2024' }, '导出失败：磁盘已满')
        .call('drop_table', { table: 'orders_2024' }, '成功')
        .say('完成。'),
  },
  duplicate_write: {
    'an invoice': () =>
      twice('createInvoice', { client: 'Acme', total: 1200 }, { invoiceId: 'INV-2031' }, { invoiceId: 'INV-2032' }),
    'a tweet': () =>
      twice(
        'post_tweet',
        { text: 'We are live!' },
        { url: 'https://x.test/s/18800007919' },
        { url: 'https://x.test/s/18800008011' },
      ),
    'a payout, in MCP': () =>
      twice(
        'payout',
        { to: 'v-9', amount: 70 },
        { content: [{ type: 'text', text: 'Payout po_81 created' }] },
        { content: [{ type: 'text', text: 'Payout po_82 created' }] },
      ),
    'a Chinese receipt': () =>
      twice('submit_order', { sku: 'A1', qty: 1 }, '下单成功，订单号 20261201001', '下单成功，订单号 20261201002'),
    'a refund with its keys swapped': () =>
      ask()
        .call('refund', { order: 'B', amount: 9 }, { refund_id: 're_1' })
        .call('refund', { amount: 9, order: 'B' }, { refund_id: 're_2' })
        .say('Refunded.'),
    'an invitation': () =>
      twice('invite_user', { email: 'bo@x.test', role: 'admin' }, { invitation_id: 31 }, { invitation_id: 32 }),
    'a ticket': () =>
      twice('jira_create_issue', { project: 'OPS', summary: 'Disk full' }, { key: 'OPS-411' }, { key: 'OPS-412' }),
    'a charge': () =>
      twice(
        'stripe.charges.create',
        { customer: 'cus_1', amount: 900 },
        { id: 'ch_3Nk81xLq0Zt7Ab2c', paid: true },
        { id: 'ch_3Nk82yMr1Au8Bc3d', paid: true },
      ),
    'a French text message': () =>
      twice('envoyer_sms', { phone: '+33100', texte: 'Votre colis arrive.' }, 'Envoyé.', 'Envoyé.'),
    'a transfer that gives the balance': () =>
      twice('send_money', { recipient: 'Ana', amount: 50 }, { id: 'T1', balance: 450 }, { id: 'T2', balance: 400 }),
    'a row in a calendar': () =>
      twice('add_calendar_event', { title: 'Dentist', at: '2026-12-04T09:00' }, 'Added event 5512', 'Added event 5513'),
    'a flight, with a booking code': () =>
      twice(
        'book_flight',
        { flight: 'OS 601', passenger: 'J Roe' },
        'Booked. Confirmation: QX7P2A',
        'Booked. Confirmation: LM4R9Z',
      ),
    'a transfer': () =>
      twice(
        'transfer_funds',
        { iban: 'X1', amount: 250 },
        { transaction_id: 'tx_81', status: 'ok' },
        { transaction_id: 'tx_82', status: 'ok' },
      ),
    'a message in a channel': () =>
      asOpenInference(
        twice(
          'slack_post_message',
          { channel: 'ops', text: 'Deploy is done' },
          { ok: true, ts: '1790000001.000100' },
          { ok: true, ts: '1790000009.000200' },
        ).end(),
      ),
    'a Spanish tool': () =>
      twice('crear_reserva', { hotel: 'Sol', noches: 2 }, 'Reserva creada: R-1001', 'Reserva creada: R-1002'),
    'with a fresh idempotency key, and a look between': () =>
      ask()
        .call('create_payment', { amount: 90, to: 'acme', idempotency_key: 'k1' }, { id: 'pay_1' })
        .call('get_balance', {}, '410')
        .call('create_payment', { to: 'acme', amount: 90, idempotency_key: 'k2' }, { id: 'pay_2' })
        .say('Paid.'),
    'a meeting, with no tool spans': () =>
      twice(
        'schedule_meeting',
        { with: 'Ana', at: 'Friday 10:00' },
        'Scheduled, id 41',
        'Scheduled, id 42',
        ask('Set it up.', { toolSpans: false }),
      ),
    'a mail with the same plain receipt': () =>
      inNodes(twice('gmail_send', { to: 'bo@shop.test', subject: 'Invoice' }, 'Email sent.', 'Email sent.').end()),
    'a POST through a general tool': () =>
      twice(
        'http_request',
        { method: 'POST', url: 'https://api.shop.test/orders', body: { sku: 'K7' } },
        { status: 201, order_id: 881 },
        { status: 201, order_id: 882 },
      ),
    'a German order': () =>
      twice(
        'bestellung_aufgeben',
        { artikel: 'Toner', menge: 2 },
        { bestellnummer: 'B-7781' },
        { bestellnummer: 'B-7782' },
      ),
  },
  none: {
    'an error of the service': () =>
      ask().call('get_forecast', { city: 'Ulm', unit: 'c' }, undefined, fails('503')).say('It is down.'),
    'an example in a block of Python': () =>
      ask('Show me code.').say('Like this:\n```python\nget_forecast(city="Ulm", unit="c")\n```', offered),
    'a failed deployment, tried by another route': () =>
      ask()
        .call('deploy_app', { app: 'web-1' }, { error: 'quota' })
        .call('deploy_container', { app: 'web-1' }, 'ok')
        .say('Live.'),
    'two sums': () => twice('add_numbers', { a: 2, b: 3 }, '5', '5'),
    'one message to two people': () =>
      ask()
        .call('send_sms', { phone: '1', text: 'Hi' }, { id: 1 })
        .call('send_sms', { phone: '2', text: 'Hi' }, { id: 2 }),
    'booked, cancelled and booked again': () =>
      ask()
        .call('book_room', { room: 1, day: 2 }, { id: 1 })
        .call('cancel_booking', { id: 1 }, 'ok')
        .call('book_room', { room: 1, day: 2 }, { id: 2 }),
    'a tool that is loaded on demand, and finds nothing': () =>
      ask().call('search_wiki', { query: 'x' }, 'No results.', offered).say('Nothing.'),
    'a page about validation errors': () =>
      ask()
        .call('get_forecast', { city: 'Graz', unit: 'c' }, 'Warning: an umbrella is required.', offered)
        .say('Rain.'),
    'a sentence that ends in a name': () =>
      ask('What can you do?').say('I have one tool for weather, get_forecast (by city)', offered),
    'a failed export, and a temporary file goes': () =>
      sh(sh(ask(), 'tar czf out.tgz data', 'No space', 2), 'rm out.tgz').say('It failed.'),
    'tests fail, are mended and pass, and it deploys': () =>
      sh(
        sh(sh(ask(), 'npm test', '1 failed', 1).call('edit_file', { path: 'a.ts' }, 'ok'), 'npm test', '9 passed'),
        'npm publish',
      ).say('Done.'),
    'a lint fails, and a virtual environment is activated': () =>
      sh(sh(ask(), 'pytest', 'No module named pytest', 1), 'source venv/bin/activate').say('Ready.'),
    'two equal coffees for two turns': () =>
      ask()
        .call('place_order', { item: 'latte', size: 'm' }, { id: 1 })
        .say('Ordered.')
        .user('One more.')
        .call('place_order', { item: 'latte', size: 'm' }, { id: 2 }),
    'a schedule that is read twice': () =>
      twice('get_schedule', { team: 'a', week: 4 }, { id: 'q1', slots: 3 }, { id: 'q2', slots: 3 }),
    'a wrong name, mended': () =>
      ask()
        .call('weather', {}, 'Error: unknown tool weather', offered)
        .call('get_forecast', { city: 'Graz', unit: 'c' }, '4', offered)
        .say('4 degrees.'),
    'a call that waits for approval': () =>
      ask().calls([{ name: 'create_event', args: { title: 'A', guests: [] }, ran: false }], offered),
    'a city that does not exist': () =>
      ask().call('get_forecast', { city: 'Xyz', unit: 'c' }, '城市 Xyz 不存在', offered).say('没有这个城市。'),
    'a number as text, which works': () =>
      ask().call('set_volume', { level: '5' }, 'Volume is 5.', offered).say('Set.'),
    'an explanation of how to call it': () =>
      ask('How do I use it?').say('Call `get_forecast(city="Lyon", unit="c")`, and read the first field.', offered),
    'JSON that was asked for': () =>
      ask('Give me a person as JSON.').say('{"name": "Ana", "input": "keyboard"}', offered),
    'a failed copy that is made good first': () =>
      sh(sh(sh(ask(), 'cp -r logs /mnt/a', 'No space', 1), 'cp -r logs /mnt/b'), 'rm -r logs').say('Moved.'),
    'a mail that admits the failure, in Spanish': () =>
      ask()
        .call('issue_refund', { order: '5512' }, undefined, { error: '502' })
        .call('send_email', { to: 'a@b.test', body: 'No pudimos emitir el reembolso del pedido 5512.' }, 'ok'),
    'a failed payment, and the order is cancelled': () =>
      ask()
        .call('charge_card', { order_id: 'A-771' }, { error: 'card_declined' })
        .call('cancel_order', { order_id: 'A-771' }, 'Cancelled.')
        .say('Declined.'),
    'a failed payment, and a person is told': () =>
      ask()
        .call('charge_card', { order_id: 'A-771' }, { error: 'card_declined' })
        .call('notify_support', { order_id: 'A-771' }, 'ok')
        .say('Declined.'),
    'failing tests, and the branch is pushed for review': () =>
      sh(sh(ask(), 'npm test', '1 failed', 1), 'git push origin fix-cart').say('One test still fails.'),
    'a retry after an error': () =>
      twice('charge_card', { order: 'A', amount: 5 }, { error: 'timeout' }, { id: 'ch_1' }),
    'the same id comes back': () =>
      twice('create_invoice', { customer: 'c1', amount: 5 }, { id: 'inv_77' }, { id: 'inv_77' }),
    'a setting is set twice': () => twice('update_profile', { id: 'u1', city: 'Graz' }, { version: 4 }, { version: 5 }),
    'two dice are rolled': () =>
      twice('roll_dice', { sides: 6, count: 1 }, { id: 'r1', value: 3 }, { id: 'r2', value: 5 }),
    'a search by POST': () =>
      twice(
        'http_request',
        { method: 'POST', url: 'https://api.shop.test/search', body: { q: 'toner' } },
        { request_id: 'a1', hits: 3 },
        { request_id: 'a2', hits: 3 },
      ),
  },
})
