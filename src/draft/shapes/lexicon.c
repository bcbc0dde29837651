#include "draft/shapes/lexicon.h"

#include "ingest/fields.h"
#include "input/text.h"

enum {
    LONGEST_WORD = 64
};

/* In lower case and without accents. A word that ends in * is a stem; the longest stem wins, and a whole word beats
 * any. Words of unspaced scripts are found anywhere in a run of text. */
static const struct {
    Meaning meaning;
    const char *words;
} entries[] = {
    {MEANS_ENTER,
     "enter* entry acquire acquired acquires aquired acq locked obtained obtains gained seized claimed "
     "entra* entro entrou entrei entre entree entrer ingres* adquiri* adquier* obtuvo obteve acquis acquisit* "
     "betritt betret* betrat eintritt erworben gesperrt betreed* indtr* wchodz* wszed* wejsci* vstup* "
     "vstoup* ulaz* usao intra intrat belep* giri* girdi masuk memasuki vao "
     "вход* вош* захват* увіиш* 进入 進入 获得 获取到 加锁 入る 入り 入っ 取得 진입 획득"},
    {MEANS_HOLD, "in inside into within begin* began execut* access* hold* has have having own* use uses used using "
                 "took take takes taken work* running doing perform* occup* busy "
                 "en em na dentro dans nella ejecut* acced* acces* acess* usando utiliz* comienz* comec* debut* tiene"},
    {MEANS_HOLD | MEANS_STATE, "held holding"},
    {MEANS_HOLD | MEANS_START, "start* inici* inizi*"},
    {MEANS_HOLD | MEANS_RECEIVE, "got get gets"},
    {MEANS_HOLD | MEANS_LOCK, "lock"},
    {MEANS_GRANT | MEANS_REPLY,
     "grant* allowed allowing approv* conced* concess* autoriz* otorg* accord* gewahr* 授予 授权"},
    {MEANS_GRANT | MEANS_SEND, "give gives given giving gave"},
    {MEANS_EXIT,
     "exit* leav* left unlock* vacat* "
     "sale salio salir salida salgo saliendo sai saiu saindo saida sair deixa* deixou abandon* desbloque* "
     "sort sorti* quitt* esce esco uscit* uscendo lascia* verlass* verlies* austritt entsperrt verlaat "
     "verlaten forlad* forlod forlat* lamnar lamnade wychodz* wyszed* wyjsci* opusz* opoust* opust* vystup* "
     "izlaz* izasao iese iesit kilep* cikti cikis cikiyor cıktı cıkıs cıkıyor keluar roi thoat "
     "выход* выш* покин* вииш* 退出 离开 離開 解锁 出る 出ま 퇴장"},
    {MEANS_EXIT | MEANS_RELEASE, "releas* rel freed liber* rilasc* freig* frigiv* zwaln* zwoln* uvoln* освобо* "
                                 "释放 釋放 解放 해제"},
    {MEANS_END,
     "out outside done finish* end ends ended ending complet* free frees stop* drop* return* longer "
     "fin fim fine final* termin* conclu* fuera fora fertig ende beendet færdig koniec заверш* 结束 完成 終了"},
    {MEANS_WANT, "want* wish* wait* await* try tries trying tried attempt* need* acquiring locking "
                 "can may should would interest* intend* seek* hungry blocked "
                 "quier* quer quero querendo dese* esper* aguard* intent* tenta* veut veux souhait* attend* "
                 "attente vuole voglio vorrei attesa quisiera gostaria necesit* wil ingin muon "
                 "mochte wartet warte onsker venter vil chce czeka* ceka* zeli хоч* жд* ожида* 等待 想 尝试 待機 대기"},
    {MEANS_WANT | MEANS_STATE, "wanted"},
    {MEANS_WANT | MEANS_REQUEST,
     "request* req reqs ask asks asked asking solicit* pedi* pide pede peticion requis* "
     "demand* requete richie* anfrag* anford* anmod* zadani* prosi zadost* zahtev* zahtjev* cerere "
     "запр* 请求 請求 申请 要求 요청"},
    {MEANS_NOT, "not cannot can't don't doesn't didn't isn't won't couldn't never unable already still "
                "nao pas non nicht ikke inte nie не 不 未 失败"},
    {MEANS_NOT | MEANS_GIVE_UP, "timed timeout timeouts abort* cancel* expir* 超时"},
    {MEANS_NOT | MEANS_DEFER, "defer* delay* postpon* withh* adia* adiou diferi* difier* aplaz* posterg* pospo* "
                              "differe* retard* udsk* odroc* отлож* 延迟 推迟"},
    {MEANS_WANT | MEANS_QUEUE, "queu* enqueu* pending"},
    {MEANS_QUEUE, "deque fila cola coda warteschlange kolejk* очеред* 队列"},
    {MEANS_LATER, "sleep* slept before will soon next think* dorm* durm* antes avant"},
    {MEANS_CALL, "call called calling calls invok*"},
    {MEANS_PROMPT, "press choose choice select menu usage please digite escolha pressione elija pulse presione "
                   "tapez appuyez"},
    {MEANS_TOTAL | MEANS_COUNTER, "times total totals average avg mean summary statistic* stats vezes veces fois"},
    {MEANS_NOT | MEANS_FAILED, "fail* falh* fallo denied deny* denies reject* refus* negad* deneg* rechaz*"},
    {MEANS_SECTION,
     "critical* critic* critiq* crit cs cr sc rc ks section secti* seccion secao sessao region regiao "
     "sezione kriti* krytycz* sekc* abschnitt bereich exclusive критич* секци* 临界 臨界 クリティカル 임계"},
    {MEANS_LOCK | MEANS_KEY, "key"},
    {MEANS_LOCK, "locks mutex* resource* recurso* ressource* risors* file archivo arquivo fichier datei path "
                 "semaphore lease sperre verrou cerrojo zamek блокировк* ресурс* 锁 鎖 资源 ロック"},

    {MEANS_SEND,
     "send* sent resend* pass passes passed passing forward* transfer* hand hands handed handing tx snd outgoing "
     "entrega* repass* envi* envoi* "
     "envoy* invia* manda* passa* pasa* gesendet wysy* wysl* posil* salje* poslao отправ* переда* 发送 發送 送信 传递 "
     "传给 转发 전송"},
    {MEANS_SEND | MEANS_ALL, "broadcast* multicast* bcast difund* diffus* 广播"},
    {MEANS_SEND | MEANS_REPLY, "replied replying responded responding responds answered answering voted voting "
                               "acknowledging respondeu respondiendo"},
    {MEANS_RECEIVE,
     "receiv* reciev* recv* rcv* rx incoming recib* recept* receb* recu recoit ricev* empfang* erhalt* modtag* modtog "
     "otrzym* odebr* prijal* primio primam получ* 收到 接收 受信 수신"},
    {MEANS_REPLY, "reply rep ack acknowledg* ok okay respons* permission* permit vote respuesta resposta permiso "
                  "permissao reponse rispost* antwort bestatig* erlaubnis svar odpow* zgod* odgovor ответ* 回复 应答"},
    {MEANS_REPLY | MEANS_ALL, "replies responses acks votes permissions respuestas respostas"},
    {MEANS_TOKEN, "token* privilege testigo ficha jeton gettone zeton токен* маркер* 令牌 トークン"},
    {MEANS_INQUIRE, "inquir* enquir*"},
    {MEANS_YIELD, "yield* relinquish*"},
    {MEANS_ALL, "all every* others peers todos tous tutti alle всем 所有"},
    {MEANS_TO, "to dest* dst target receiver recipient para pour al ao au vers zu til 给 向"},
    {MEANS_FROM, "from src source sender orig* remetente de del desde da von fra od от 来自"},

    {MEANS_PROCESS,
     "node* process* requester requestor waiter proc proces* prozess* p n pid peer client* site* rank worker "
     "host* server member agent "
     "machine instance pod replica actor owner holder user who by port nodo nœud noeud knoten knude "
     "wezel uzel cvor maquina процесс* узел клиент* 进程 节点 進程 ノード プロセス"},
    {MEANS_PROCESS | MEANS_ID, "id"},
    {MEANS_THREAD, "thread* handler manager service listener controller tid goroutine hilo pool dispatcher поток 线程"},
    {MEANS_COUNTER, "time round iter* count* counter attempt "
                    "term epoch fence version val value size duration elapsed ms tiempo "
                    "tempo ronda rodada"},
    {MEANS_COUNTER | MEANS_CLOCK, "clock* clk lamport lc logical reloj relogio horloge orologio uhr zegar часы 时钟"},
    {MEANS_COUNTER | MEANS_STAMP, "timestamp* stamp ts seq* sn ticket estampille 时间戳"},
    {MEANS_GREETING, "heartbeat* ping pong hello alive keepalive ready handshake regist* discover* shutdown "
                     "election* eleic* eleccion"},
    {MEANS_GREETING | MEANS_END, "terminate termination goodbye bye"},
    {MEANS_GREETING | MEANS_START, "connect* conect* conex* connexion verbind*"},
    {MEANS_GRAMMAR | MEANS_MESSAGE, "message messages msg packet mensagem mensaje messaggio nachricht besked"},
    {MEANS_START, "listen* init* creat* launch* boot* join* run session escuch* escut* demarr* запус* 启动"},
    {MEANS_READ, "read reader reading share shared lector leitor lecteur lectura leitura lecture"},
    {MEANS_WRITE, "write writer escritor ecrivain escritura escrita ecriture"},
    {MEANS_LEVEL, "trace debug info notice warn warning error severe fatal"},
    {MEANS_GRAMMAR, "a an the is am are was be been i i'm it its my of on at for with and or now this that yes no true "
                    "false name named state status new el la le les o e y et do der die das il"},
};

typedef struct Lexicon {
    Vocabulary words, stems, unspaced;
} Lexicon;

/* The vocabularies hold indexes of `entries`. */
static void add_word(Lexicon *lexicon, Text word, uint32_t entry)
{
    if (is_unspaced(g_utf8_get_char(word.data)))
        vocabulary_add(&lexicon->unspaced, word, entry);
    else if (word.data[word.length - 1] == '*')
        vocabulary_add(&lexicon->stems, (Text){word.data, word.length - 1}, entry);
    else
        vocabulary_add(&lexicon->words, word, entry);
}

static const Lexicon *lexicon_get(void)
{
    static Lexicon lexicon;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
            for (const char *word = entries[i].words; *word; word += *word == ' ') {
                size_t length = strcspn(word, " ");
                add_word(&lexicon, (Text){word, length}, i);
                word += length;
            }
        }
        g_once_init_leave(&ready, 1);
    }
    return &lexicon;
}

static Meaning meaning_of_part(const Lexicon *lexicon, Text part)
{
    uint32_t entry = part.length ? vocabulary_find(&lexicon->words, part) : NONE;
    for (Text stem = part; entry == NONE && stem.length > 2; stem.length--)
        entry = vocabulary_find(&lexicon->stems, stem);
    if (entry != NONE)
        return entries[entry].meaning;
    /* As in CSREPLY. */
    Meaning rest = text_starts_with(part, "cs") ? meaning_of_part(lexicon, text_after(part, strlen("cs"))) : 0;
    return rest & MEANS_AN_ACT || rest & MEANS_A_KIND ? rest | MEANS_SECTION : 0;
}

static Meaning meaning_of_unspaced(const Vocabulary *known, Text run)
{
    Meaning meaning = 0;
    for (uint32_t i = 0; i < known->words.count; i++)
        meaning |= text_contains(run, names_get(&known->words, i)) ? entries[known->meanings[i]].meaning : 0;
    return meaning;
}

static gunichar plain_letter(gunichar c)
{
    gunichar base = c;
    if (c < 0x80)
        return g_ascii_tolower(c);
    g_unichar_fully_decompose(g_unichar_tolower(c), false, &base, 1);
    return base == 0xf8 ? 'o' : base == 0x142 ? 'l' : base; /* ø and ł do not decompose */
}

Meaning meaning_of(Text word)
{
    const Lexicon *lexicon = lexicon_get();
    if (word.length && is_unspaced(g_utf8_get_char(word.data)))
        return meaning_of_unspaced(&lexicon->unspaced, word);
    word = text_cut(word, LONGEST_WORD);
    char part[4 * LONGEST_WORD];
    size_t length = 0;
    Meaning meaning = 0;
    bool after_lower = false;
    for (const char *at = word.data, *end = at + word.length; at < end; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool letter = g_unichar_isalpha(c) || c == '\'';
        bool ends_capitals = length > 1 && at + 1 < end && g_ascii_islower(at[1]); /* as the E of CSEnter */
        if (!letter || (g_ascii_isupper(*at) && (after_lower || ends_capitals))) {
            meaning |= meaning_of_part(lexicon, (Text){part, length});
            length = 0;
        }
        length += letter ? g_unichar_to_utf8(plain_letter(c), part + length) : 0;
        after_lower = g_ascii_islower(*at);
    }
    /* A RequestHandler requests nothing. */
    Meaning last = meaning_of_part(lexicon, (Text){part, length});
    return last == MEANS_THREAD ? last : meaning | last;
}
