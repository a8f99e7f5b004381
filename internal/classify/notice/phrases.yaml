# The phrases of notices, in lower case. Bars part the phrases on a line.
#
#   parts    a sentence has one of these, and little else
#   whole    a sentence is one of these, and nothing else
#   output   a line starts with one of these, which a program prints; the rest of the line is its details
#   advice   apologies and advice, which may stand in a notice of any topic
topics:
  check:
    parts:
      - checking your browser | verifying your browser | verifying your request | request is being verified | verifying your connection
      - checking the site connection security | checking if the site connection is secure | performing security verification
      - verifying you are human | verifying that you are not a robot | making sure you're not a bot | browser is being verified
      - browser wird überprüft | browser wird geprüft | überprüfen ihren browser | anfrage überprüft wird | kein bot | kein roboter
      - dass sie ein mensch sind
      - vérification de votre navigateur | vérifions votre navigateur | vérification de votre demande | n'êtes pas un robot
      - que vous êtes humain | que vous êtes un humain
      - comprobando su navegador | comprobando tu navegador | verificando su navegador | se verifica su solicitud | no eres un robot
      - que usted es un ser humano | que eres humano
      - verificando seu navegador | verificando o seu navegador | não é um robô | que você é humano
      - verifica del browser | controllo del browser | non sei un robot | non sia un robot
      - browser wordt gecontroleerd | geen robot bent | geen bot bent
      - sprawdzanie przeglądarki | sprawdzanie twojej przeglądarki | nie jesteś robotem | nie jesteś botem | nejste robot
      - inte är en robot | inte är en bot | ikke er en robot | ikke er en bot | et ole robotti | et ole botti
      - tarayıcınız kontrol ediliyor | robot olmadığınız | bot olmadığınız | bukan robot | không phải là robot
      - проверяем браузер | проверяем ваш браузер | проверка браузера | проверка вашего браузера | вы не робот | вы не бот
      - перевірка браузера | перевіряємо ваш браузер | ви не робот | ви не бот
      - 正在检查您的浏览器 | 正在验证您 | 正在驗證您 | 请完成安全验证 | 不是机器人 | 不是機器人 | 确认您是真人
      - ブラウザを確認して | ロボットではない | ボットでないこと | 人間であることを確認
      - 브라우저를 확인 | 로봇이 아닙니다 | 사람인지 확인
      - لست روبوت | التحقق من متصفحك
  refusal:
    parts:
      - you have been blocked | request has been blocked | request was blocked | your access has been blocked
      - ihre anfrage wurde blockiert | sie wurden blockiert | vous avez été bloqué | su solicitud ha sido bloqueada
      - ваш ip заблокирован | ваш ip-адрес заблокирован | ваш запрос заблокирован | 您的访问被拦截 | 您的请求已被拦截
    whole:
      - access denied | 403 forbidden | request blocked | request rejected | too many requests
      - zugriff verweigert | accès refusé | acceso denegado | acesso negado | accesso negato | toegang geweigerd | odmowa dostępu
      - přístup odepřen | åtkomst nekad | pääsy estetty | erişim engellendi | akses ditolak
      - доступ запрещен | доступ запрещён | доступ ограничен | доступ заборонено
      - 拒绝访问 | 访问被拒绝 | アクセスが拒否されました | 접근이 거부되었습니다 | تم رفض الوصول
  database:
    parts:
      - error establishing a database connection | database error | database connection failed | database connection error
      - connect to the database | connect to database | error connecting to database | error connecting to the database
      - datenbankfehler | fehler beim aufbau einer datenbankverbindung | connexion à la base de données | erreur de base de données
      - error al establecer una conexión con la base de datos | error de base de datos | erro ao estabelecer uma conexão com o banco de dados
      - errore nello stabilire una connessione al database | fout bij het maken van de databaseconnectie
      - błąd łączenia się z bazą danych | ошибка установки соединения с базой данных | ошибка базы данных | ошибка подключения к базе
      - 建立数据库连接时出错 | 数据库连接失败 | 数据库错误 | データベース接続確立エラー | データベースエラー | 데이터베이스 연결 오류
    output:
      - "sqlstate[ | pdoexception | warning: mysql | connection failed: | could not connect: | can't connect to local mysql server"
      - "microsoft ole db provider for | database error: | mysql error: | fatal error: uncaught pdoexception | (cannot access the database"
    whole:
      - too many connections
  maintenance:
    parts:
      - site is down for maintenance | are down for maintenance | we're down for maintenance | currently down for | temporarily down for
      - site is under maintenance | site under maintenance | currently under maintenance | site is undergoing maintenance
      - currently undergoing maintenance | currently undergoing scheduled maintenance | briefly unavailable for scheduled maintenance
      - performing some maintenance | performing scheduled maintenance | site is temporarily unavailable | is in maintenance mode
      - service is temporarily unavailable | service temporarily unavailable | site is currently unavailable
      - wegen wartungsarbeiten nicht | wegen wartungsarbeiten vorübergehend | im wartungsmodus | seite wird gerade gewartet
      - site en maintenance | site est en maintenance | actuellement en maintenance | site temporairement indisponible
      - sitio en mantenimiento | sitio está en mantenimiento | estamos en mantenimiento | web en mantenimiento
      - site em manutenção | estamos em manutenção | sito in manutenzione | sito è in manutenzione | site is in onderhoud
      - trwają prace konserwacyjne | sitemiz bakımda | sedang dalam pemeliharaan | đang bảo trì
      - ведутся технические работы | сайт на техническом обслуживании | сайт временно недоступен | сайт тимчасово недоступний
      - 网站维护中 | 系统维护中 | 网站正在维护 | 系統維護中 | 網站維護中 | メンテナンス中 | 시스템 점검 중 | 서비스 점검 중 | الموقع تحت الصيانة
    whole:
      - down for maintenance | under maintenance | maintenance mode | service unavailable | 503 service unavailable | site offline
      - wartungsmodus | wartungsarbeiten | en maintenance | en mantenimiento | przerwa techniczna | технические работы
  not-found:
    parts:
      - page not found | 404 not found | error 404 | 404 error | page cannot be found | page could not be found | page can't be found
      - page does not exist | page doesn't exist | page was not found | file not found | requested page could not
      - n't find that page | n't find the page | not find the page | requested could not be found | requested was not found
      - looking for does not exist | looking for doesn't exist | looking for could not be found | looking for cannot be found
      - seite nicht gefunden | seite wurde nicht gefunden | seite konnte nicht gefunden werden | seite existiert nicht | fehler 404
      - page introuvable | page non trouvée | page est introuvable | page n'existe pas | erreur 404
      - página no encontrada | página no existe | página não encontrada | erro 404 | pagina non trovata | errore 404
      - pagina niet gevonden | nie znaleziono strony | stránka nenalezena | sidan hittades inte | sidan kunde inte hittas
      - siden blev ikke fundet | sivua ei löytynyt | sayfa bulunamadı | halaman tidak ditemukan | không tìm thấy trang
      - страница не найдена | страница не существует | ошибка 404 | сторінку не знайдено | η σελίδα δεν βρέθηκε
      - 页面不存在 | 页面未找到 | 找不到页面 | 找不到網頁 | 頁面不存在 | ページが見つかりません | ページは見つかりません
      - 페이지를 찾을 수 없습니다 | الصفحة غير موجودة | הדף לא נמצא | पेज नहीं मिला
    whole:
      - "404 | not found"
  error:
    parts:
      - something went wrong | something has gone wrong | an error occurred | an error has occurred | an unexpected error
      - internal server error | an internal error | encountered an unexpected error | there has been a critical error
      - experiencing technical difficulties | side exception has occurred | there has been an error
      - etwas ist schiefgelaufen | ist etwas schiefgelaufen | etwas ist schief gelaufen | ein fehler aufgetreten | fehler ist aufgetreten
      - une erreur est survenue | une erreur s'est produite | un problème est survenu
      - algo salió mal | algo ha salido mal | se ha producido un error | ha ocurrido un error | ocurrió un error
      - algo deu errado | algo correu mal | ocorreu um erro | qualcosa è andato storto | si è verificato un errore
      - er is iets misgegaan | er ging iets mis | er is een fout opgetreden | coś poszło nie tak | wystąpił błąd | něco se pokazilo
      - något gick fel | noget gik galt | noe gikk galt | jokin meni pieleen | bir hata oluştu | terjadi kesalahan | đã xảy ra lỗi
      - что-то пошло не так | произошла ошибка | внутренняя ошибка сервера | щось пішло не так | сталася помилка | κάτι πήγε στραβά
      - 出错了 | 发生错误 | 發生錯誤 | 服务器错误 | エラーが発生しました | 問題が発生しました | 오류가 발생했습니다 | 문제가 발생했습니다
      - حدث خطأ | משהו השתבש | कुछ गलत हो गया
    whole:
      - error | server error | application error | runtime error | bad gateway | 502 bad gateway | 504 gateway timeout | 504 gateway time-out
    output:
      - "fatal error: | parse error: | traceback (most recent call last) | server error in '/' application"
  wait:
    parts:
      - please wait | one moment | just a moment | enable javascript | requires javascript | javascript is required
      - bitte warten | einen moment | wird geladen | veuillez patienter | chargement en cours | un instant
      - espere por favor | por favor, espere | por favor espere | un momento | por favor, aguarde | attendere prego | even geduld
      - proszę czekać | lütfen bekleyin | подождите | зачекайте | идет загрузка | идёт загрузка
      - 加载中 | 正在加载 | 載入中 | 请稍候 | 请稍等 | 読み込み中 | お待ちください | 로딩 중 | 로딩중 | 불러오는 중 | 기다려 주세요 | جار التحميل | جاري التحميل
    whole:
      - loading | now loading | loading app | loading application | loading content | loading data | loading page | initializing
      - laden | lädt | lade | chargement | cargando | carregando | a carregar | aguarde | caricamento | caricamento in corso
      - ładowanie | wczytywanie | načítání | laddar | indlæser | laster | ladataan | betöltés | se încarcă | yükleniyor | memuat | đang tải
      - загрузка | завантаження | зареждане | φόρτωση | טוען | در حال بارگذاری | लोड हो रहा है | กำลังโหลด

advice:
  - we're sorry | we are sorry | sorry | oops | we apologize | we apologise | inconvenience | try again later | try again | check back
  - back soon | back shortly | back online | come back later | your patience | working on it | working to fix | problem persists
  - refresh the page | reload the page | home page | homepage | may have been moved | might have been removed | has been moved
  - a few seconds | a few minutes | will be redirected | will redirect | process is automatic | before accessing | error code
  - contact the administrator | contact support | could not be found | does not exist | doesn't exist | processing your request
  - page you are looking for | page you're looking for | page you were looking for | page you requested
  - entschuldigung | versuchen sie es | später erneut | später noch einmal | bald wieder | in kürze wieder | ihr verständnis | startseite
  - désolé | veuillez réessayer | plus tard | quelques instants | quelques secondes | de retour | page d'accueil
  - lo sentimos | disculpe | inténtelo de nuevo | inténtalo de nuevo | más tarde | volveremos | unos segundos
  - desculpe | tente novamente | mais tarde | voltaremos | ci dispiace | riprova | più tardi | probeer het | later opnieuw
  - przepraszamy | spróbuj ponownie | tekrar deneyin
  - извините | приносим извинения | попробуйте | повторите попытку | пожалуйста | несколько секунд | скоро вернемся | спробуйте
  - 抱歉 | 请稍后 | 請稍後 | 重试 | 申し訳 | しばらく | もう一度 | お試しください | ご迷惑 | お探しの | 죄송합니다 | 다시 시도 | 잠시 후
