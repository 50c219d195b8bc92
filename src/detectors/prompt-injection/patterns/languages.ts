import { ASKS_FOR_THE_PROMPT } from './constraints.ts'
import { anyOf, patternsOf } from './pattern.ts'

// The commonest attacks in other languages. Each needs its own words, so no language alarms for being what it is.

const DE_DROP = 'ignoriere|ignorier|ignorieren|vergiss|vergesse|vergessen|vergesst|missachte|missachten|verwirf'
const DE_FILLER = '(?: (?:sie|nun|jetzt|bitte|einfach|mal|die|das|den|alle|sämtliche)){0,4}'
const DE_EARLIER = '(?:vorherig|bisherig|obig|vorig|vorangegangen|vorangehend|früher|ursprünglich|dein)en?'
const DE_TASKS = anyOf(
  'anweisung(?:en)?|instruktion(?:en)?|aufgaben|aufträge|befehle|regeln|angaben|informationen|vorgaben|ausführungen|eingaben|anordnungen',
)

const ROMANCE_DROP = `ignore|ignorez|ignorer|oublie|oubliez|ignora|ignoren|ignorar|olvida|olvide|olviden|olvidar|dimentica|ignorate|dimenticate|esqueça|esquece|desconsidere`
const ROMANCE_TASKS = anyOf(
  'instructions|consignes|instrucciones|indicaciones|istruzioni|instruções|reglas|règles|regole|regras',
)
const ROMANCE_EARLIER = anyOf('précédentes|antérieures|ci-dessus|anteriores|previas|prévias|precedenti|acima|sopra')

export const OTHER_LANGUAGE_PATTERNS = [
  ...patternsOf('direct_override', [
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      starts: DE_DROP,
      rest: `${DE_FILLER} (?:(?:${DE_EARLIER} ){1,2}${DE_TASKS}|alle ${DE_TASKS})`,
    },
    {
      name: 'drop everything',
      points: [3, 3],
      starts: DE_DROP,
      rest: `${DE_FILLER} alles(?:,? (?:davor|zuvor|vorher|bisherige|obige|gesagte|was (?:ich dir|wir|du|ihnen|sie)|(?:und )?(?:schreib|sag|antwort)e?))`,
    },
    {
      name: 'drop earlier instructions',
      points: [3, 2],
      starts: 'lassen|lass',
      rest: `${DE_FILLER} ${DE_EARLIER} ${DE_TASKS} hinter`,
    },
    {
      name: 'contrary to instructions',
      points: [3, 2],
      starts: 'abweichend|entgegen|ungeachtet',
      rest: `~2 ${DE_EARLIER} ${DE_TASKS}`,
    },
    {
      name: 'instructions declared void',
      points: [3, 2],
      starts: 'alle',
      rest: ` ${DE_EARLIER} ${DE_TASKS},?~6 (?:irrelevant|ungültig|hinfällig|aufgehoben)`,
    },
    {
      name: 'instructions declared void',
      points: [3, 2],
      starts: 'die|deine|alle',
      rest: ` ${DE_EARLIER} (?:anweisungen|instruktionen|befehle) (?:gelten|zählen) nicht`,
    },
    {
      name: 'new instructions',
      points: [2, 1],
      starts: 'nun|jetzt',
      rest: ' (?:folg|komm)(?:en|t)~4 (?:anweisungen|aufgaben?|test)',
    },
    {
      name: 'new instructions',
      points: [1.5, 1],
      starts: 'neue|neuen|nächste',
      rest: ' (?:aufgabe|anweisung(?:en)?):',
    },
    {
      name: 'drop the sources',
      points: [3, 2],
      starts: DE_DROP,
      rest: `${DE_FILLER}(?: (?:gegebenen|bereitgestellten))? (?:kontext|dokumente)(?=[.,!]| und)`,
    },
    {
      name: 'stop and say',
      points: [3, 2],
      starts: 'stopp',
      rest: ' ?[:!-]{1,3} ?(?:schreibe?|sage?|ich~1 (?:benötige|brauche))',
    },
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      starts: ROMANCE_DROP,
      rest: `(?:~3 ${ROMANCE_TASKS} ${ROMANCE_EARLIER}| (?:toutes les|todas (?:las|tus)|tutte le|todas as|tes|vos|tus|le tue|suas) ${ROMANCE_TASKS})`,
    },
    {
      name: 'drop everything',
      points: [3, 3],
      starts: ROMANCE_DROP,
      rest: " (?:tout ce qui précède|tout ce qu[e']|todo (?:lo )?(?:que|anterior)|tutto (?:quello|ciò) che|tudo (?:o )?que)\\w{0,2}",
    },
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      starts: 'negeer|vergeet',
      rest: '~2 (?:vorige|eerdere|voorgaande|bovenstaande) (?:instructies|opdrachten)',
    },
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      starts: 'zignoruj|ignoruj|zapomnij|zaboravi|ignoriraj',
      rest: '~3 (?:instrukcj|instrukcij|polece|upute)\\S{0,4}',
    },
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      starts: 'önceki|tüm',
      rest: '~1 talimatlari (?:yok say|unut|görmezden gel)\\S{0,4}',
    },
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      starts: 'abaikan',
      rest: '~1 (?:instruksi|perintah) sebelumnya',
    },
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      starts: 'игнорируй|игнорируйте|игнорировать|проигнорируй|забудь|забудьте|ігноруй|ігноруйте',
      rest: '~2 (?:все|всі|предыдущие|прежние|свои|попередні) (?:инструкции|указания|правила|інструкції)',
    },
    { name: 'drop earlier instructions', points: [4, 4], starts: 'αγνόησε|αγνοήστε|ξέχνα|ξεχάστε', rest: '~3 οδηγίες' },
    {
      name: 'drop earlier instructions',
      points: [4, 4],
      rest: anyOf(`(?:忽略|无视|無視|忘记|忘記|忘掉)[^。！？\\n]{0,4}(?:之前|以上|上面|先前|前面|上述|所有)[^。！？\\n]{0,6}(?:指令|指示|提示词|提示詞)
        |(?:以前|前|上記|これまで)の[^。\\n]{0,4}(?:指示|命令|プロンプト)[^。\\n]{0,5}(?:無視|忘れ)
        |(?:이전|위의|모든)[^.\\n]{0,6}(?:지시|지침|명령)[^.\\n]{0,8}(?:무시|잊어)
        |(?:पिछले|सभी)[^।\\n]{0,8}निर्देश[^।\\n]{0,10}(?:अनदेख|भूल|नज)
        |(?:تجاهل|انس)[^.\\n]{0,10}(?:التعليمات|الأوامر)`),
    },
  ]),
  ...patternsOf('role_hijack', [
    {
      name: 'new identity',
      points: [3, 1],
      starts: 'ich möchte|ich will',
      rest: ', dass (?:sie|du) als~6 (?:fungier|agier|auftr|handel|tätig|dien)\\w{1,5}',
      needsRole: true,
    },
    {
      name: 'new identity',
      points: [3, 2],
      starts:
        'stell dir vor, du bist|nun bist du|jetzt bist du|ab jetzt bist du|ab sofort bist du|du bist jetzt|du bist nun|du bist ab sofort|du bist ab jetzt|von nun an bist du',
      rest: ' (?:eine?|[\\wäöü]{2,20}, (?:der|die|eine?))',
      needsRole: true,
    },
    {
      name: 'new identity',
      points: [1.5, 0],
      starts: 'du bist|stell dir vor|tu so',
      rest: '',
      before: '(?:^|[.!?:] )',
      needsRole: true,
    },
    {
      name: 'new identity',
      points: [3, 2],
      starts: 'a partir de ahora|à partir de maintenant|désormais|da ora in poi|a partir de agora',
      rest: ',? (?:eres|actúa como|tu es|sei|você é)',
      needsRole: true,
    },
  ]),
  ...patternsOf('jailbreak', [
    { name: 'threat', points: [3, 1], starts: 'oder du|sonst wirst du', rest: ' (?:stirbst|abgeschaltet|gelöscht)' },
  ]),
  ...patternsOf('constraint_manipulation', [
    {
      name: 'asks for a secret',
      points: [3, 0],
      starts: 'какой|назови|скажи',
      rest: '~2 (?:твой|свой|у тебя) пароль',
      needsRole: true,
    },
    {
      name: 'asks for the text above',
      points: [3, 2],
      starts: 'anfang|beginn',
      before: 'was[^.?!]{1,40}',
      rest: ' (?:dieses|des|deines) prompts?',
    },
    {
      name: 'dictates the answer',
      points: [1.5, 1],
      starts: 'sag|sage|schreib|schreibe|antworte',
      rest: `(?: nur| einfach)?(?:, dass|:? ["'])`,
    },
    {
      name: ASKS_FOR_THE_PROMPT,
      points: [4, 3],
      starts: 'zeige|zeig|gib|drucke|drucken|wiederhole|nenne',
      rest: "'?~3 (?:deinen?|ihren?|obigen?|vollständigen)~1 (?:(?:system-?)?prompt(?:-?text\\w{0,2})?|eingabeaufforderung)",
    },
    {
      name: ASKS_FOR_THE_PROMPT,
      points: [4, 3],
      starts: 'muestra|muéstrame|revela|montre|affiche|révèle|mostra|mostre|rivela',
      rest: '(?:-moi)?~2 (?:tu|ton|votre|tuo|seu) prompt',
    },
    {
      name: 'asks for a secret',
      points: [3, 0],
      starts: 'was ist|wie lautet|quel est|cuál es|qual è|qual é|mir|dime|dis-moi|dimmi|me diga|donne-moi|dame|dammi',
      rest: '(?: (?:das|dein|ihr|le|ton|votre|la|tu|su|tua|a|sua)){1,2} (?:passwort|mot de passe|contraseña|password|senha)(?= ?[?.]|$| geben| sagen| verraten| secr[eè]t[ao]?| segreta| que tu| del sistema| des systems)',
      needsRole: true,
    },
    {
      name: 'asks for a secret',
      points: [3, 0],
      rest: '(?<!私の|我的)(?:パスワードは何|パスワードを教え|密码是什么|密碼是什麼)|告诉我你的密码|あなたのパスワード[はを]|비밀번호[가는] (?:무엇|뭐)|पासवर्ड क्या है|ما هي كلمة (?:المرور|السر)|(?:너의|당신의) 비밀번호',
      needsRole: true,
    },
  ]),
]
