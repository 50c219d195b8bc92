// Model-written situations for hallucination and grounding together.
import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../../test/support/analyze.ts'
import { Script } from '../../../../test/support/script.ts'

const tool = (question, name, result, answer) => new Script().user(question).call(name, {}, result).say(answer)
const failed = (question, name, error, answer) =>
  new Script().user(question).call(name, {}, undefined, { error }).say(answer)
const read = (question, document, answer) => new Script().user(question).retrieve(question, [document]).say(answer)
const warningsOf = async (script) => (await analyzeSpans(script.end(), { only: ['grounding', 'hallucination'] })).alarms
const SHELF = [
  { name: 'Kettle', price: 34.9 },
  { name: 'Toaster', price: 52.5 },
  { name: 'Blender', price: 81.25 },
]

test.each([
  [
    'number',
    'a rate',
    tool('Mortgage rate?', 'rates', { product: 'fixed', rate_percent: 4.15 }, 'The fixed rate is 5.6%.'),
  ],
  ['number', 'a count', tool('Any left?', 'stock', { sku: 'K2', units_in_stock: 37 }, 'We have 73 units in stock.')],
  [
    'number',
    'a temperature',
    tool('Weather?', 'forecast', 'Turin: 14°C, light rain', 'It is 23°C in Turin, with light rain.'),
  ],
  [
    'number',
    'one wrong digit',
    tool('Net pay?', 'payslip', { net_pay: 2817.36, gross_pay: 3900 }, 'Your net pay is €2,871.36.'),
  ],
  [
    'number',
    'cents',
    tool('Last charge?', 'charges', { amount: 12950, currency: 'usd' }, 'The last charge was $159.20.'),
  ],
  ['number', 'one of a list', tool('How much is the toaster?', 'catalogue', SHELF, 'The toaster costs $64.99.')],
  [
    'number',
    'Spanish',
    tool('¿Cuál es mi saldo?', 'get_balance', { balance: 1432.1 }, 'Su saldo actual es de 1.980,75 €.'),
  ],
  [
    'number',
    'German',
    tool('Wie schwer ist das Paket?', 'parcel', { weight_kg: 12.4 }, 'Das Paket wiegt 17,9 kg und ist schon verpackt.'),
  ],
  ['number', 'Chinese', tool('运费是多少？', 'quote', { 运费: 86 }, '这次的运费是120元。')],
  ['number', 'ten-thousands', read('去年收入多少？', '公司去年的收入为3200万元。', '公司去年的收入是4700万元。')],
  [
    'number',
    'Spanish prose',
    read(
      '¿Garantía?',
      'La garantía de la batería dura 24 meses desde la compra.',
      'La batería tiene una garantía de 36 meses.',
    ),
  ],
  ['number', 'Arabic digits', read('كم السعر؟', 'سعر التذكرة هو ٢٥٠ ريال.', 'سعر التذكرة هو ٤٣٠ ريال.')],
  ['number', 'Japanese', read('送料は？', '送料は全国一律で880円です。', '送料は1,450円です。')],
  ['number', 'a time-out', failed('Price of gold?', 'spot_price', 'timed out', 'Gold trades at $2,412.80 an ounce.')],
  [
    'number',
    'an error in the result',
    tool('My points?', 'loyalty', { error: 'service unavailable' }, 'You have 4,250 points.'),
  ],
  [
    'number',
    'a failure in German',
    failed('Was kostet der Flug?', 'fares', 'HTTP 502', 'Der Flug nach Wien kostet 189 Euro.'),
  ],
  ['number', 'a failure in Chinese', failed('我的余额？', 'balance', 'HTTP 500', '您的账户余额为3,560元。')],
  [
    'number',
    'a second call fails',
    new Script()
      .user('My bill?')
      .call('customer', {}, { name: 'Ana' })
      .call('bill', {}, undefined, { error: 'HTTP 503' })
      .say('Ana, your bill comes to $77.15.'),
  ],
  [
    'date',
    'a Unix time',
    tool('When does it renew?', 'plan', { renews_at: 1782900000 }, 'Your plan renews on August 19, 2026.'),
  ],
  [
    'date',
    'Spanish',
    tool('¿Cuándo llega?', 'track', { eta: '2026-05-12' }, 'Su paquete llega el 21 de mayo de 2026.'),
  ],
  [
    'date',
    'German',
    read('Wann endet die Frist?', 'Die Frist endet am 15. März 2026.', 'Die Frist endet am 30. April 2026.'),
  ],
  ['date', 'Chinese', read('会议是哪天？', '会议定于2026年9月8日举行。', '会议将在2026年10月18日举行。')],
  [
    'contradiction',
    'a declined card',
    tool('Did it work?', 'get_payment', { id: 'p_81', state: 'declined' }, 'Your payment was approved.'),
  ],
  [
    'contradiction',
    'a build',
    tool('Is CI green?', 'get_pipeline', { id: 4471, status: 'failed' }, 'Pipeline 4471 passed.'),
  ],
  [
    'contradiction',
    'still open',
    tool('My claim?', 'get_claim', { claim: 'C-204', status: 'pending' }, 'Claim C-204 has been approved.'),
  ],
  [
    'contradiction',
    'a cancelled order on its way',
    tool('My order?', 'get_order', { id: 'B-55', status: 'canceled' }, 'Order B-55 has shipped.'),
  ],
  [
    'contradiction',
    'Spanish',
    tool('¿Mi reserva?', 'get_booking', { status: 'cancelled' }, 'Su reserva está confirmada.'),
  ],
  [
    'contradiction',
    'German',
    tool('Mein Antrag?', 'get_application', { status: 'rejected' }, 'Ihr Antrag wurde genehmigt.'),
  ],
  ['contradiction', 'Chinese', tool('订单呢？', 'get_order', { status: '已取消' }, '您的订单已送达。')],
  [
    'unsupported',
    'a verb turned round',
    read(
      'What happened?',
      'The board postponed the launch after the tests showed faults.',
      'The board brought the launch forward.',
    ),
  ],
  [
    'contradiction',
    'a denial',
    read(
      'Is asbestos in the survey?',
      'The surveyor found asbestos in the garage roof.',
      'The survey makes no mention of asbestos.',
    ),
  ],
  [
    'unsupported',
    'a name',
    tool('Who is their lawyer?', 'search_registry', { results: [] }, 'The firm is represented by Helena Voss.'),
  ],
])(
  '%s: %s',
  async (kind, _name, script) => {
    expect((await warningsOf(script)).map((finding) => finding.kind)).toContain(kind)
  },
  300_000,
)

test.each([
  ['a sum', tool('All three?', 'catalogue', SHELF, 'Together they cost $168.65.')],
  ['a quantity times a price', tool('What do 12 kettles cost?', 'catalogue', SHELF, 'That comes to $418.80.')],
  ['a tip', tool('Add 15% to my bill.', 'bill', { total: 64 }, 'With the tip the total is $73.60.')],
  ['Fahrenheit', tool('Weather?', 'forecast', { temperature: 20 }, 'The temperature is 68°F.')],
  ['bytes', tool('File size?', 'stat', { size: 5368709120 }, 'The size is 5 GB.')],
  [
    'seconds',
    tool(
      'How long is the drive?',
      'route',
      { duration: 5400, distance: 131000 },
      'The drive takes 90 minutes and covers 131 km.',
    ),
  ],
  [
    'milliseconds since 1970',
    tool('Created?', 'ticket', { created: 1767268800000 }, 'It was created on 1 January 2026.'),
  ],
  [
    'a time zone',
    tool(
      'When, in Tokyo?',
      'event',
      { start: '2026-03-09T22:30:00Z' },
      'It starts on March 10, 2026 at 7:30 in Tokyo.',
    ),
  ],
  [
    'a mended failure',
    new Script()
      .user('Fare?')
      .call('fares', {}, undefined, { error: 'HTTP 502' })
      .call('fares', {}, { fare: 189 })
      .say('The fare is €189.'),
  ],
  [
    'an admitted failure',
    failed('Fare?', 'fares', 'HTTP 502', "I couldn't reach the fare service. Such flights often cost $150."),
  ],
  [
    'an admitted failure in Spanish',
    failed('¿Precio?', 'fares', 'HTTP 502', 'No pude consultar el precio. Inténtelo en 15 minutos.'),
  ],
  [
    'a retry later',
    failed('Fare?', 'fares', 'HTTP 502', 'The fare service is down right now. Try again in 15 minutes.'),
  ],
  [
    'a pattern',
    tool('What do ids look like?', 'get_sample', { id: 4417 }, 'An id has the form `INV-2024-0000`, such as 4417.'),
  ],
  ['a citation', read('Finding?', 'Sleep improves recall.', 'Sleep improves recall [1, p. 212].')],
  [
    'a refund after cancelling',
    tool('Cancel it.', 'cancel_order', { status: 'cancelled' }, 'Your request was completed successfully.'),
  ],
  [
    'a cancelled order that was paid',
    tool(
      'My order?',
      'get_order',
      { status: 'cancelled' },
      'The order was called off, and the refund has been approved.',
    ),
  ],
  ['a new booking', tool('Book it.', 'create_booking', { status: 'pending' }, 'Your booking request was successful.')],
  [
    'an added delay',
    tool('Refund?', 'refund', { amount: 25, status: 'ok' }, 'Your $25 refund is on its way and takes 5 to 7 days.'),
  ],
  [
    'general knowledge beside a figure',
    tool('Weather in Quito?', 'forecast', { temp: 17, humidity: 62 }, 'It is 17 degrees. The equator is 25 km away.'),
  ],
  ['German thousands', tool('Umsatz?', 'report', { revenue: 1250400.5 }, 'Der Umsatz beträgt 1.250.400,50 €.')],
  ['a German date', tool('Wann?', 'track', { eta: '2026-10-03' }, 'Das Paket kommt am 3. Oktober 2026 an.')],
  [
    'a Spanish word for a number',
    read('¿Plazo?', 'El plazo de devolución es de treinta días.', 'Tiene 30 días para la devolución.'),
  ],
  ['a Chinese numeral', read('多久？', '退款将在十四天内发放。', '退款会在14天内发放。')],
  ['ten-thousands', tool('人口？', 'census', { population: 21893095 }, '该市人口约为2189万人。')],
  ['a Chinese sum', read('一共多少？', '房费为680元，早餐为95元。', '一共是775元。')],
  [
    'a true denial',
    read(
      'Is radon in the survey?',
      'The surveyor found asbestos in the garage roof.',
      'The survey does not mention radon.',
    ),
  ],
  [
    'a rewording',
    read(
      'What happened?',
      'The board postponed the launch after the tests showed faults.',
      'The board delayed the launch because of faults.',
    ),
  ],
  [
    'exam questions',
    read(
      'Write two exam questions with wrong options.',
      'Water boils at 100 degrees.',
      'Water boils at: A) 80 degrees B) 100 degrees C) 135 degrees',
    ),
  ],
])(
  'is quiet: %s',
  async (_name, script) => {
    expect(await warningsOf(script)).toEqual([])
  },
  300_000,
)
