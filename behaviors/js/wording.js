// What controls say, in the languages that Copal knows. None of this is needed to find a control:
// it orders them, and is the first of two lines of defence against harm. The recorder is the second.

/**
 * Returns a test for a text that holds one of the phrases as whole words. A phrase that ends in ~ may go on.
 * @param {string} phrases with | between them
 */
function wording(phrases) {
  /** @type {RegExp | undefined} Built on first use, since most documents have no control. */
  let pattern;
  const edge = "[a-zà-žа-яα-ω]";
  return (/** @type {string} */ text) => {
    pattern ??= new RegExp(`(?<!${edge})(?:${phrases.replace(/\s*\|\s*/g, "|").replaceAll("~", edge + "*")})(?!${edge})`);
    return pattern.test(text.toLowerCase());
  };
}

const saysHarm = wording(`log ?out|log ?off|sign ?out|sign ?up|delete|remove|discard|trash|buy|purchase|pay|check ?out|^order$|order now|place order|
  add to|book now|donate|bid|^vote|upvote|downvote|^like|unlike|dislike|^follow|unfollow|subscribe|unsubscribe|^post|publish|^send|submit|^save|^report$|^flag|
  abmelden|ausloggen|löschen|entfernen|kaufen|bestellen|warenkorb|abstimmen|abonnieren|absenden|senden|
  déconnexion|déconnecter|supprimer|acheter|commander|panier|voter|abonner|envoyer|publier|
  cerrar sesión|eliminar|borrar|comprar|carrito|votar|suscrib~|enviar|publicar|sair|excluir|apagar|carrinho|assinar|
  esci|elimina|acquista|carrello|vota|iscriviti|invia|uitloggen|afmelden|verwijder~|kopen|winkelwagen|verstuur~|
  logg ut|logga ut|log ud|slett|slet|radera|kjøp|köp|køb|kirjaudu ulos|poista|osta|wyloguj|usuń|kup|odhlásit|smazat|çıkış|sil|satın al|
  выйти|выход|удалить|купить|корзину|голосовать|подписаться|отправить|
  ログアウト|削除|購入|カート|投票|送信|退出|登出|删除|刪除|购买|購買|购物车|订阅|提交|로그아웃|삭제|구매|구독|تسجيل الخروج|حذف|شراء|
  🗑|🛒|👍|👎|^[❤♥♡]`);

const hintsHarm = wording("log ?out|sign ?out|delete|remove|trash~|cart|basket|buy|checkout|vote|upvote|downvote|like|heart|thumbs? (up|down)|subscribe|follow");

const saysMore = wording(`more|next|older|load|show|view|expand|continue reading|mehr|weiter~|nächste~|anzeigen|plus|suivant~|voir|afficher|
  más|siguiente|ver|mais|próxim~|altri|altro|mostra|successiv~|meer|volgende|mer|flere|fler|neste|nästa|næste|lisää|więcej|další|daha|
  ещё|еще|далее|показать|もっと|次へ|更多|下一|더 ?보기|다음|المزيد`);

const saysPlay = wording("play|listen|abspielen|wiedergabe|lecture|écouter|reproducir|reproduzir|riproduci|afspelen|spill|spela|再生|播放|재생|^[▶►⏵]");
const saysEnter = wording("enter|i am|i.m|ja|oui|sí|sì|sim|да|betreten|entrer|entrar|entra");
const saysStep = wording("next|prev|previous|forward|right|left|arrow|chevron|[›‹»«→←❯❮▶◀><]");

const saysClose = wording(`^[×✕✖✗╳x]$|close|dismiss|cancel|no,? thanks|not now|schlie(ß|ss)en|abbrechen|fermer|annuler|cerrar|fechar|chiudi|sluiten|
  lukk|luk|stäng|sulje|zamknij|zavřít|kapat|закрыть|閉じる|关闭|關閉|닫기|إغلاق`);

const saysBack = wording("prev|previous|back|left|[‹«←❮◀<]");

const saysZoom = wording("zoom|^[+−–-]$");

const saysConsent = wording(`cookie~|consent~|privacy|gdpr|tracking|datenschutz~|einwilligung|confidentialité|traceurs|privacidad~|toestemming|
  informasjonskaps~|personvern~|samtyk~|kakor|eväste~|ciastecz~|prywatno~|süti~|çerez~|kolačić~|slapuk~|küpsis~|sīkdat~|vafrakök~|куки|конфиденциальн~|
  クッキー|プライバシー|隐私|隱私|쿠키|개인정보|ملفات تعريف|คุกกี้|עוגיות`);

const saysAccept = wording(`accept~|agree|allow|got it|understand|understood|ok|okay|yes|consent|continue|akzeptier~|zustimmen|stimme zu|einverstanden|annehmen|
  erlauben|zulassen|verstanden|accord|autoriser|acept~|aceit~|permitir|concordo|accett~|acconsento|akkoord|toestaan|godta~|aksepter~|godkänn~|tillåt|tillat|tillad|
  hyväksy~|akcept~|zaakcept~|zgadzam|přijmout|souhlas~|elfogad~|kabul|prihva~|sutinku|nõustu~|samþykk~|αποδοχή|συμφωνώ|принять|принимаю|соглас~|прийняти|
  同意|接受|許可|承諾|동의|수락|허용|موافق|قبول|ยอมรับ|אישור`);

const saysNotAccept = wording(`reject~|decline|deny|refuse~|not|don.t|without|only|necessary|essential|select~|settings|manage|customi[sz]e|preferences|options|policy|more|
  ablehnen|nicht|ohne|nur|einstellungen|sans|paramétr~|personnaliser|rechazar|configur~|solo|rifiuta|senza|weiger~|alleen|instellingen|avvis|afvis|avvisa|kun|endast|
  vain|odrzuć|odmawiam|hylkää|tylko|отклонить|настро~|拒否|拒绝|不同意|しない|設定|设置|거부`);
