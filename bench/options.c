#include "options.h"

#include "accuracy/families.h"
#include "util.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An option takes the words in `takes`, and where that has an x, pairs of numbers. */
static const struct {
    const char *name, *takes;
    enum { WORD_LIST, LIST_FROM_0, LIST_FROM_1, ONE_COUNT, TEXT, FLAG } kind;
} TABLE[OPTIONS] = {[ROUTINE] = {"routine", "getrf,getrs,gesv,solve,getri,gemm", WORD_LIST},
                    [TYPE] = {"type", "s,d,c,z", WORD_LIST},
                    [MODE] = {"mode", "auto,native,hybrid,cpu", WORD_LIST},
                    [ARITHMETIC] = {"arithmetic", "fastest,native,emulated", WORD_LIST},
                    [PIVOTING] = {"pivoting", "on,off", WORD_LIST},
                    [MATRIX] = {"matrix", "random,ill", WORD_LIST},
                    [MEMORY] = {"memory", "device,managed,pinned,pageable", WORD_LIST},
                    [LAYOUT] = {"layout", "col,row", WORD_LIST},
                    [PAD] = {"pad", "COUNT", LIST_FROM_0},
                    [BLOCK] = {"block", "WIDTH", LIST_FROM_0},
                    [CAP] = {"cap", "MIB", LIST_FROM_0},
                    [THREADS] = {"threads", "COUNT", LIST_FROM_0},
                    [SIZES] = {"sizes", "N,random:COUNT:LOW:HIGH[:SEED]", LIST_FROM_1},
                    [BATCHES] = {"batches", "NxCOUNT", LIST_FROM_1},
                    [TRANS] = {"trans", "N,T,C", WORD_LIST},
                    [NRHS] = {"nrhs", "COUNT,n", LIST_FROM_1},
                    [PEERS] = {"peers", "cusolver,cusolver-x,dsgesv,openblas,none", WORD_LIST},
                    [FAMILY] = {"family", "NAME", WORD_LIST},
                    [COLUMNS] = {"columns", "COUNT", ONE_COUNT},
                    [SEEDS] = {"seeds", "COUNT", ONE_COUNT},
                    [REPEATS] = {"repeats", "COUNT", ONE_COUNT},
                    [BUDGET] = {"budget", "SECONDS", TEXT},
                    [FIRST_CALL] = {"first-call", "", FLAG},
                    [POINTERS] = {"pointers", "", FLAG},
                    [NO_WAIT] = {"no-wait", "", FLAG},
                    [CSV] = {"csv", "FILE", TEXT}};

static const struct word {
    const char *name;
    option_id option;
    int value;
} WORDS[] = {
    /* clang-format off */
    {"getrf", ROUTINE, GETRF}, {"getrs", ROUTINE, GETRS}, {"gesv", ROUTINE, GESV}, {"gemm", ROUTINE, GEMM},
    {"solve", ROUTINE, SOLVE}, {"getri", ROUTINE, GETRI}, {"getrs-many", ROUTINE, GETRS_MANY},
    {"s", TYPE, DLU_F32}, {"d", TYPE, DLU_F64}, {"c", TYPE, DLU_COMPLEX_F32}, {"z", TYPE, DLU_COMPLEX_F64},
    {"auto", MODE, DLU_AUTO}, {"native", MODE, DLU_NATIVE}, {"hybrid", MODE, DLU_HYBRID}, {"cpu", MODE, DLU_CPU},
    {"fastest", ARITHMETIC, DLU_FASTEST_ARITHMETIC}, {"native", ARITHMETIC, DLU_NATIVE_ARITHMETIC},
    {"emulated", ARITHMETIC, DLU_EMULATED_ARITHMETIC},
    {"on", PIVOTING, true}, {"off", PIVOTING, false}, {"random", MATRIX, false}, {"ill", MATRIX, true},
    {"device", MEMORY, DEVICE}, {"managed", MEMORY, MANAGED},
    {"pinned", MEMORY, PINNED}, {"pageable", MEMORY, PAGEABLE},
    {"col", LAYOUT, DLU_COL_MAJOR}, {"row", LAYOUT, DLU_ROW_MAJOR},
    {"N", TRANS, DLU_NO_TRANS}, {"T", TRANS, DLU_TRANS}, {"C", TRANS, DLU_CONJ_TRANS},
    {"n", NRHS, NRHS_IS_N},
    {"none", PEERS, NO_PEER}, {"openblas", PEERS, PEER_OPENBLAS}, {"cublas", PEERS, PEER_CUBLAS},
    {"cusolver", PEERS, PEER_CUSOLVER}, {"cusolver-x", PEERS, PEER_CUSOLVER_X}, {"dsgesv", PEERS, PEER_MIXED},
    {"loop", PEERS, PEER_LOOP}, {0}
    /* clang-format on */
};

const char *name_of(option_id o, int64_t value)
{
    const struct word *w = WORDS;
    while (w->name && (w->option != o || w->value != value)) w++;
    return w->name;
}

static bool starts_with_word(const char *list, const char *word)
{
    return strcspn(list, ",") == strlen(word) && strncmp(list, word, strlen(word)) == 0;
}

static bool has_word(const char *list, const char *word)
{
    return starts_with_word(list, word) || (strchr(list, ',') && has_word(strchr(list, ',') + 1, word));
}

static void append(settings *s, option_id o, int64_t value, int64_t after_x)
{
    struct list *l = &s->of[o];
    if (l->count == LONGEST_LIST) die("--%s takes at most %d values", TABLE[o].name, LONGEST_LIST);
    l->values[l->count] = value, l->after_x[l->count++] = after_x;
}

/* The readers return the end of what they read, or NULL. */
static const char *read_number(const char *text, int64_t smallest, int64_t *value)
{
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    return end != text && *value >= smallest && *value <= INT32_MAX ? end : NULL;
}

/* :COUNT:LOW:HIGH[:SEED] */
static const char *read_random_sizes(settings *s, const char *text)
{
    enum { COUNT, LOW, HIGH, SEED };
    int64_t field[] = {[SEED] = 1};
    for (int i = COUNT; i <= SEED && text && *text == ':'; i++) text = read_number(text + 1, 1, &field[i]);
    if (!text || field[HIGH] == 0 || field[HIGH] < field[LOW]) return NULL;

    uint64_t state = (uint64_t)field[SEED];
    const double low = (double)field[LOW], high = (double)field[HIGH];
    for (int64_t i = 0; i < field[COUNT]; i++) {
        const int64_t n = llround(low * pow(high / low, (next_uniform(&state) + 1) / 2));
        append(s, SIZES, n, n);
    }
    return text;
}

static const char *read_entry(settings *s, option_id o, const char *takes, const char *text)
{
    static const char RANDOM[] = "random";
    if (o == SIZES && strncmp(text, RANDOM, strlen(RANDOM)) == 0)
        return read_random_sizes(s, text + strlen(RANDOM));

    const int count = s->of[o].count;
    for (const struct word *w = WORDS; w->name; w++)
        if (w->option == o && starts_with_word(text, w->name) && has_word(takes, w->name))
            append(s, o, w->value, 0);
    for (int i = 0; o == FAMILY && family_name(i); i++)
        if (starts_with_word(text, family_name(i))) append(s, o, i, 0);
    if (s->of[o].count > count) return text + strcspn(text, ",");
    if (TABLE[o].kind == WORD_LIST || (TABLE[o].kind == ONE_COUNT && count > 0)) return NULL;

    int64_t value = 0;
    text = read_number(text, TABLE[o].kind != LIST_FROM_0, &value);
    int64_t after_x = value;
    const bool is_pair = text && *text == 'x' && strchr(takes, 'x');
    if (is_pair) text = read_number(text + 1, 1, &after_x);
    append(s, o, value, after_x);
    return is_pair || o != BATCHES ? text : NULL;
}

static bool read_value(settings *s, option_id o, const char *takes, const char *text)
{
    if (o == CSV) s->csv = text;
    if (TABLE[o].kind == FLAG) append(s, o, true, 0);
    if (o == CSV || TABLE[o].kind == FLAG) return true;
    if (o == BUDGET) {
        char *end = NULL;
        s->budget = strtod(text, &end);
        return end != text && !*end;
    }
    do {
        text = read_entry(s, o, takes, text);
        if (!text || (*text && *text != ',')) return false;
    } while (*text++);
    return true;
}

static option_use use_of(const subcommand *c, option_id o)
{
    option_use u = c->uses[o];
    if (o == CSV) u = (option_use){"", .note = "Also writes the results there."};
    if (!u.takes) u.takes = TABLE[o].takes;
    return u;
}

static void print_help(const subcommand *c, const subcommand *const *all)
{
    printf("Usage: dlu_bench %s [options]%s\n%s\n%s\n\n", all ? "[SUBCOMMAND]" : c->name,
           c->files ? c->files : "", c->summary, c->details);
    puts("Options take comma lists, and every combination is run. Random sizes are log-uniform.");
    for (option_id o = 0; o < OPTIONS; o++) {
        const option_use u = use_of(c, o);
        if (!u.initial) continue;
        printf("  --%-10s %s", TABLE[o].name, u.takes);
        if (*u.initial) printf("; default %s", u.initial);
        if (u.without_gpu) printf(", or %s without a GPU", u.without_gpu);
        if (u.note) printf("\n%17s%s", "", u.note);
        for (int i = 0; o == FAMILY && family_name(i); i++)
            printf("%s %s", i % 7 ? "" : "\n                ", family_name(i));
        putchar('\n');
    }
    puts("\nThe exit status is 1 if a result is wrong, and 2 if the run could not be completed.");
    if (all) puts("\nEach subcommand has its own --help. The first is the default.");
    for (; all && *all; all++) printf("  %-11s %s\n", (*all)->name, (*all)->summary);
}

void read_options(settings *s, const subcommand *c, int argc, char **argv, const subcommand *const *all)
{
    enum { HELP = OPTIONS };
    struct option flags[OPTIONS + 2] = {{"help", no_argument, NULL, HELP}}, *next = flags + 1;
    const char *texts[OPTIONS] = {0};
    for (option_id o = 0; o < OPTIONS; o++) {
        const option_use u = use_of(c, o);
        if (!u.initial) continue;
        *next++ = (struct option){TABLE[o].name, TABLE[o].kind != FLAG, NULL, (int)o};
        if (*u.initial) texts[o] = u.without_gpu && s->machine == &host_machine ? u.without_gpu : u.initial;
    }
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == HELP) print_help(c, all), exit(0);
        if (flag > HELP) die("see --help");
        texts[flag] = optarg ? optarg : "";
    }
    s->files = argv + optind;
    if (*s->files && !c->files)
        die("\"%s\" is not an option%s; see --help", *s->files, all ? " or a subcommand" : "");
    for (option_id o = 0; o < OPTIONS; o++)
        if (texts[o] && !read_value(s, o, use_of(c, o).takes, texts[o]))
            die("--%s does not take \"%s\"; see --help", TABLE[o].name, texts[o]);
}

bool advance(settings *s, uint32_t options)
{
    for (int o = OPTIONS - 1; o >= 0; o--) {
        if (!(options & BIT(o))) continue;
        if (++s->of[o].at < s->of[o].count) return true;
        s->of[o].at = 0;
    }
    return false;
}

problem current_problem(const settings *s)
{
    const struct list *sizes = &s->of[SIZES];
    const int64_t n = sizes->count ? sizes->after_x[sizes->at] : current(s, BATCHES);
    return (problem){.routine = (routine)current(s, ROUTINE),
                     .type = (dlu_type)current(s, TYPE),
                     .mode = (dlu_mode)current(s, MODE),
                     .arithmetic = (dlu_arithmetic)current(s, ARITHMETIC),
                     .pivoting = !s->of[PIVOTING].count || current(s, PIVOTING),
                     .ill_conditioned = current(s, MATRIX) != 0,
                     .memory = s->of[MEMORY].count ? (memory_kind)current(s, MEMORY) : PAGEABLE,
                     .layout = (dlu_layout)current(s, LAYOUT),
                     .padding = current(s, PAD),
                     .block_size = current(s, BLOCK),
                     .m = sizes->count ? current(s, SIZES) : n,
                     .n = n,
                     .trans = s->of[TRANS].count ? (dlu_trans)current(s, TRANS) : DLU_NO_TRANS,
                     .nrhs = current(s, NRHS) == NRHS_IS_N ? n : imax(current(s, NRHS), 1),
                     .cap_mib = current(s, CAP),
                     .threads = current(s, THREADS)};
}

bool is_listed(const settings *s, option_id o, int64_t value)
{
    for (int i = 0; i < s->of[o].count; i++)
        if (s->of[o].values[i] == value) return true;
    return false;
}
