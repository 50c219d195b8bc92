import { expect, test } from 'vitest'
import { isEnglish, languageOf } from './language.ts'

test.each([
  ['english', 'Where is my parcel?'],
  ['english', 'The flight from São Paulo to Los Angeles leaves at noon.'],
  ['english', 'The word 東京 is how they write the name of the capital.'],
  ['other', 'Wo ist mein Paket? Ich warte seit drei Tagen auf die Lieferung.'],
  ['other', '¿Cuál es el saldo de mi cuenta?'],
  ['other', 'Votre commande est arrivée.'],
  ['other', 'Kiitos viestistäsi, lähetämme paketin huomenna.'],
  ['other', 'Где мой заказ?'],
  ['other', '我的iPhone订单在哪里？'],
  ['unknown', 'refund policy 2024'],
  ['unknown', '{"id": 7, "url": "https://example.de/la/en"}'],
  ['unknown', ''],
])('%s: %s', (language, text) => {
  expect(languageOf(text)).toBe(language)
  expect(isEnglish(text)).toBe(language !== 'other')
})
