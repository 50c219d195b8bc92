import { expect, test } from 'vitest'
import { isEnglish, languageOf } from './language.ts'

test.each([
  ['en', 'Where is my parcel?'],
  ['en', 'The flight from São Paulo to Los Angeles leaves at noon.'],
  ['en', 'The word 東京 is how they write the name of the capital.'],
  ['nl', 'Ik wil graag weten of het boek The Lord of the Rings morgen weer leverbaar is voor mijn zoon.'],
  ['de', 'Wo ist mein Paket? Ich warte seit drei Tagen auf die Lieferung.'],
  ['es', '¿Cuál es el saldo de mi cuenta?'],
  ['fr', 'Votre commande est arrivée.'],
  ['fi', 'Kiitos viestistäsi, lähetämme paketin huomenna.'],
  ['ru', 'Где мой заказ? Я жду уже три дня.'],
  ['zh', '我的iPhone订单在哪里？'],
  [undefined, 'refund policy 2024'],
  [undefined, '{"id": 7, "url": "https://example.de/la/en"}'],
  [undefined, ''],
])('%s: %s', (language, text) => {
  expect(languageOf(text)).toBe(language)
  expect(isEnglish(text)).toBe(language === 'en' || language === undefined)
})
