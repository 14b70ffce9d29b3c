#include "options.h"

#include "util.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: dlu_bench [options]\n"
    "Times libdlu beside its peers. Options take comma lists, and every combination is run.\n"
    "  --routine getrf,getrs,gesv,solve,getri,gemm   default getrf; gemm is the BLAS's sustained rate.\n"
    "                                    The peers' solve is getrf and getrs; cuSOLVER's getri is getrs on "
    "I\n"
    "  --type s,d,c,z                    default d\n"
    "  --mode auto,native,hybrid,cpu     default native, or cpu without a GPU\n"
    "  --arithmetic fastest,native,emulated      libdlu's; default fastest\n"
    "  --pivoting on,off                 default on. off gives A a dominant diagonal, and cuSOLVER no ipiv\n"
    "  --matrix random,ill               default random. ill has rcond near 1e-12, whatever the scaling;\n"
    "                                    it runs only in d and z, with pivoting\n"
    "  --memory device,managed,pinned,pageable   default device, or pageable without a GPU\n"
    "  --layout col,row                  default col; the peers always run column-major\n"
    "  --sizes N,MxN                     default 256,1024,4096; only getrf and gemm run MxN\n"
    "  --sizes random:COUNT:LOW:HIGH[:SEED]      log-uniform; it may stand in a list\n"
    "  --trans N,T,C                     for getrs; default N\n"
    "  --nrhs COUNT,n                    default 1\n"
    "  --pad COUNT                       elements added to lda; default 0\n"
    "  --block WIDTH                     default 0: libdlu's choice. For gemm the depth, where 0 is 2048\n"
    "  --cap MIB                         libdlu's max_device_bytes; default 0: none\n"
    "  --threads COUNT                   libdlu's threads; default 0: its choice\n"
    "  --peers cusolver,cusolver-x,dsgesv,openblas|none   default all. cusolver is the typed interface "
    "where\n"
    "                                    that fits, cusolver-x the 64-bit one; of both, the faster is "
    "shown.\n"
    "                                    dsgesv is cuSOLVER's DSgesv or ZCgesv, for solve\n"
    "  --budget SECONDS                  for a contender's repeats, of which there are 1 to 201; default "
    "0.15\n"
    "  --first-call                      time handle, workspace and one call, with no warm-up. Only the "
    "first\n"
    "                                    line is a process's first. CUDA and cuBLAS are started before it\n"
    "  --csv FILE                        also write the results there\n"
    "The exit status is 1 if a result is wrong.\n";

enum { BUDGET = AXES, FIRST_CALL, CSV, HELP };
static const struct option FLAGS[] = {{"routine", 1, NULL, ROUTINE},
                                      {"type", 1, NULL, TYPE},
                                      {"mode", 1, NULL, MODE},
                                      {"arithmetic", 1, NULL, ARITHMETIC},
                                      {"pivoting", 1, NULL, PIVOTING},
                                      {"matrix", 1, NULL, MATRIX},
                                      {"memory", 1, NULL, MEMORY},
                                      {"layout", 1, NULL, LAYOUT},
                                      {"pad", 1, NULL, PAD},
                                      {"block", 1, NULL, BLOCK},
                                      {"cap", 1, NULL, CAP},
                                      {"threads", 1, NULL, THREADS},
                                      {"sizes", 1, NULL, SIZES},
                                      {"trans", 1, NULL, TRANS},
                                      {"nrhs", 1, NULL, NRHS},
                                      {"peers", 1, NULL, PEERS},
                                      {"budget", 1, NULL, BUDGET},
                                      {"first-call", 0, NULL, FIRST_CALL},
                                      {"csv", 1, NULL, CSV},
                                      {"help", 0, NULL, HELP},
                                      {0}};

static const struct word {
    const char *name;
    axis axis;
    int value;
} WORDS[] = {
    /* clang-format off */
    {"getrf", ROUTINE, GETRF}, {"getrs", ROUTINE, GETRS}, {"gesv", ROUTINE, GESV}, {"gemm", ROUTINE, GEMM},
    {"solve", ROUTINE, SOLVE}, {"getri", ROUTINE, GETRI},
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
    {"none", PEERS, NO_PEER}, {"openblas", PEERS, PEER_OPENBLAS},
    {"cusolver", PEERS, PEER_CUSOLVER}, {"cusolver-x", PEERS, PEER_CUSOLVER_X}, {"dsgesv", PEERS, PEER_MIXED},
    {0}
    /* clang-format on */
};

const char *name_of(axis a, int64_t value)
{
    const struct word *w = WORDS;
    while (w->name && (w->axis != a || w->value != value)) w++;
    return w->name;
}

/* The readers return the end of what they read, or NULL. */
static const char *read_number(const char *text, int64_t smallest, int64_t *value)
{
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    return end != text && *value >= smallest && *value <= INT32_MAX ? end : NULL;
}

static const char *read_item(const char *text, axis a, int64_t *value)
{
    const size_t length = strcspn(text, ",");
    for (const struct word *w = WORDS; w->name; w++)
        if (w->axis == a && strlen(w->name) == length && strncmp(w->name, text, length) == 0) {
            *value = w->value;
            return text + length;
        }
    if (a == PAD || a == BLOCK || a == CAP || a == THREADS) return read_number(text, 0, value);
    return a == SIZES || a == NRHS ? read_number(text, 1, value) : NULL;
}

static void append(settings *o, axis a, int64_t value, int64_t columns)
{
    if (o->counts[a] == LONGEST_LIST) die("--%s takes at most %d values", FLAGS[a].name, LONGEST_LIST);
    if (a == SIZES) o->columns[o->counts[a]] = columns;
    o->values[a][o->counts[a]++] = value;
}

/* :COUNT:LOW:HIGH[:SEED] */
static const char *read_random_sizes(settings *o, const char *text)
{
    enum { COUNT, LOW, HIGH, SEED };
    int64_t field[] = {[SEED] = 1};
    for (int i = COUNT; i <= SEED && text && *text == ':'; i++) text = read_number(text + 1, 1, &field[i]);
    if (!text || field[HIGH] == 0 || field[HIGH] < field[LOW]) return NULL;

    uint64_t state = (uint64_t)field[SEED];
    const double low = (double)field[LOW], high = (double)field[HIGH];
    for (int64_t i = 0; i < field[COUNT]; i++) {
        const int64_t n = llround(low * pow(high / low, (next_uniform(&state) + 1) / 2));
        append(o, SIZES, n, n);
    }
    return text;
}

static const char *read_entry(settings *o, axis a, const char *text)
{
    static const char RANDOM[] = "random";
    if (a == SIZES && strncmp(text, RANDOM, strlen(RANDOM)) == 0)
        return read_random_sizes(o, text + strlen(RANDOM));

    int64_t value = 0;
    text = read_item(text, a, &value);
    int64_t columns = value;
    if (a == SIZES && text && *text == 'x') text = read_number(text + 1, 1, &columns);
    append(o, a, value, columns);
    return text;
}

static void read_list(settings *o, axis a, const char *list)
{
    const char *at = list;
    do {
        at = read_entry(o, a, at);
        if (!at || (*at && *at != ',')) die("--%s does not take \"%s\"; see --help", FLAGS[a].name, list);
    } while (*at++);
}

static double read_seconds(const char *text)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (end == text || *end) die("--budget does not take \"%s\"; see --help", text);
    return seconds;
}

settings read_options(int argc, char **argv, bool has_gpu)
{
    const char *lists[AXES] = {[ROUTINE] = "getrf",
                               [TYPE] = "d",
                               [MODE] = has_gpu ? "native" : "cpu",
                               [ARITHMETIC] = "fastest",
                               [PIVOTING] = "on",
                               [MATRIX] = "random",
                               [MEMORY] = has_gpu ? "device" : "pageable",
                               [LAYOUT] = "col",
                               [PAD] = "0",
                               [BLOCK] = "0",
                               [CAP] = "0",
                               [THREADS] = "0",
                               [SIZES] = "256,1024,4096",
                               [TRANS] = "N",
                               [NRHS] = "1",
                               [PEERS] = "cusolver,cusolver-x,dsgesv,openblas"};
    settings o = {.timing.budget = 0.15};

    for (int flag; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        switch (flag) {
        case BUDGET: o.timing.budget = read_seconds(optarg); break;
        case FIRST_CALL: o.timing.first_call = true; break;
        case CSV: o.csv = optarg; break;
        case HELP: fputs(USAGE, stdout); exit(0);
        case '?': die("see --help");
        default: lists[flag] = optarg;
        }
    }
    if (optind < argc) die("\"%s\" is not an option; see --help", argv[optind]);
    for (axis a = 0; a < AXES; a++) read_list(&o, a, lists[a]);
    return o;
}
