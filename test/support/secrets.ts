// Made-up secrets and personal data. Each is put together here, so that no scanner takes this file for a leak.
const filler = (length) => 'Qx7Zk2Vw9Rb4Jm6T'.repeat(20).slice(0, length)
const pem = (label, headers = '') =>
  `-----BEGIN ${label}-----\n${headers}${filler(64)}\n${filler(40)}==\n-----END ${label}-----`

/** In every secret below, and in nothing else. */
export const TELLTALE = /Qx7Z|QX7Z|k2Vw|9Rb4|Jm6T/i

/** Those that are known by their form. */
export const KEYS = {
  openai: `sk-proj-${filler(48)}`,
  anthropic: `sk-ant-api03-${filler(93)}AA`,
  aws: `AKIA${filler(16).toUpperCase()}`,
  github: `ghp_${filler(36)}`,
  google: `AIza${filler(35)}`,
  slack: `xoxb-1234-5678-${filler(24)}`,
  'slack webhook': `https://hooks.slack.com/services/T0123/B0456/${filler(24)}`,
  sendgrid: `SG.${filler(22)}.${filler(43)}`,
  shopify: `shpat_${filler(32)}`,
  linear: `lin_api_${filler(40)}`,
  jwt: `eyJ${filler(20)}.eyJ${filler(30)}.${filler(43)}`,
  pem: pem('RSA PRIVATE KEY'),
  'encrypted pem': pem('RSA PRIVATE KEY', 'Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,QX7Z0011\n\n'),
  pkcs8: pem('ENCRYPTED PRIVATE KEY'),
  pgp: pem('PGP PRIVATE KEY BLOCK', 'Version: 2.1 (Qx7Z)\n\n'),
}

/** Those that are known by their label. */
export const LABELLED = {
  variable: 'DEPLOY_TOKEN=Qx7Zk2Vw',
  'quoted variable': 'export DB_PASS="Qx7Z k2Vw"',
  ampersand: 'password=Qx7Z&k2Vw!9Rb4',
  'spaces, quoted': "password = 'Qx7Z k2Vw 9Rb4'",
  'spaces, on a line': 'user: ada\npassword: Qx7Z k2Vw 9Rb4\nport: 1',
  'a quote inside': JSON.stringify({ password: 'Qx7Z"k2Vw\\', next: 1 }),
  query: 'https://shop.example/a?token=Qx7Zk2Vw&page=2',
  url: 'postgres://app:Qx7Z%2F@k2Vw@db/shop',
  'connection string': 'Server=db;Pwd=Qx7Z k2Vw;Database=shop',
  cookie: 'GET /\nCookie: theme=dark; sid=Qx7Zk2Vw\nAccept: */*',
  basic: "curl -H 'Authorization: Basic Qx7Zk2Vw' shop.example",
  bearer: 'Bearer Qx7Zk2Vw9Rb4Jm6T',
  flag: 'deploy --api-key Qx7Zk2Vw --verbose',
  'flag with =': 'deploy --password=Qx7Zk2Vw',
  'flag in a list': '["deploy", "--token", "Qx7Zk2Vw"]',
  curl: 'curl -s -u ada:Qx7Zk2Vw shop.example',
  mysql: 'mysql -u root -pQx7Zk2Vw shop',
  json: '{"apiKey": "Qx7Zk2Vw"}',
  'pretty json': JSON.stringify({ client_secret: 'Qx7Zk2Vw' }, undefined, 2),
  list: '{"api_keys": ["Qx7Z", "k2Vw"]}',
  object: '{"credentials": {"user": "Qx7Z", "pins": [{"a": "k2Vw"}]}}',
  'python dict': "{'password': 'Qx7Z\"k2Vw', 'n': 1}",
  'python pair': "[(b'x-api-key', b'Qx7Zk2Vw')]",
  'name and value': '{"name": "API_TOKEN", "value": "Qx7Zk2Vw"}',
  'yaml list': 'secrets:\n  - Qx7Z\n  - k2Vw\nport: 1',
  'yaml block': 'db:\n  password: |\n    Qx7Z k2Vw\n  port: 1',
  xml: '<db><ns:password kind="plain">Qx7Z k2Vw</ns:password></db>',
  'nested xml': '<credentials><a>Qx7Z</a><b><![CDATA[k2Vw]]></b></credentials>',
  'xml attribute': '<add key="ApiKey" value="Qx7Zk2Vw"/>',
  prose: 'The password is Qx7Zk2Vw.',
}

/** Each with the part that must go. */
export const PERSONAL = {
  email: ['zoë.b+x@mail.example.org', /zo|mail\.example/],
  card: ['4111 1111 1111 1111', /1111/],
  'card as an integer': ['{"pan":4111111111111111}', /1111/],
  'iban before a currency': ['BE68 5390 0754 7034 EUR 1200', /5390|7034/],
  phone: ['+44 20 7946 0958', /7946/],
  ssn: ['078-05-1120', /1120/],
}
