#include "options.h"

#include "problem.h"
#include "util.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: dlu_bench [options]\n"
    "Times libdlu beside its peers. Options take comma lists, and every combination is run.\n"
    "  --routine getrf,getrs,gesv,gemm   default getrf; gemm is the BLAS's sustained rate\n"
    "  --type s,d,c,z                    default d\n"
    "  --mode auto,native,hybrid,cpu     default native, or cpu without a GPU\n"
    "  --arithmetic fastest,native,emulated      libdlu's; default fastest\n"
    "  --pivoting on,off                 default on. off gives A a dominant diagonal, and cuSOLVER no ipiv\n"
    "  --memory device,managed,pinned,pageable   default device, or pageable without a GPU\n"
    "  --layout col,row                  default col; the peers always run column-major\n"
    "  --sizes N,MxN                     default 256,1024,4096; only getrf and gemm run MxN\n"
    "  --trans N,T,C                     for getrs; default N\n"
    "  --nrhs COUNT,n                    default 1\n"
    "  --pad COUNT                       elements added to lda; default 0\n"
    "  --block WIDTH                     default 0: libdlu's choice. For gemm the depth, where 0 is 2048\n"
    "  --cap MIB                         libdlu's max_device_bytes; default 0: none\n"
    "  --threads COUNT                   libdlu's threads; default 0: its choice\n"
    "  --peers cusolver,cusolver-x,openblas|none   default all. cusolver is the typed interface where\n"
    "                                    that fits, cusolver-x the 64-bit one; of both, the faster is shown\n"
    "  --budget SECONDS                  for a contender's 3 to 25 repeats; default 0.15\n"
    "  --csv FILE                        also write the results there\n"
    "The exit status is 1 if a result is wrong.\n";

enum { BUDGET = AXES, CSV, HELP };
static const struct option FLAGS[] = {{"routine", 1, NULL, ROUTINE},
                                      {"type", 1, NULL, TYPE},
                                      {"mode", 1, NULL, MODE},
                                      {"arithmetic", 1, NULL, ARITHMETIC},
                                      {"pivoting", 1, NULL, PIVOTING},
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
    {"s", TYPE, DLU_F32}, {"d", TYPE, DLU_F64}, {"c", TYPE, DLU_COMPLEX_F32}, {"z", TYPE, DLU_COMPLEX_F64},
    {"auto", MODE, DLU_AUTO}, {"native", MODE, DLU_NATIVE}, {"hybrid", MODE, DLU_HYBRID}, {"cpu", MODE, DLU_CPU},
    {"fastest", ARITHMETIC, DLU_FASTEST_ARITHMETIC}, {"native", ARITHMETIC, DLU_NATIVE_ARITHMETIC},
    {"emulated", ARITHMETIC, DLU_EMULATED_ARITHMETIC},
    {"on", PIVOTING, true}, {"off", PIVOTING, false},
    {"device", MEMORY, DEVICE}, {"managed", MEMORY, MANAGED},
    {"pinned", MEMORY, PINNED}, {"pageable", MEMORY, PAGEABLE},
    {"col", LAYOUT, DLU_COL_MAJOR}, {"row", LAYOUT, DLU_ROW_MAJOR},
    {"N", TRANS, DLU_NO_TRANS}, {"T", TRANS, DLU_TRANS}, {"C", TRANS, DLU_CONJ_TRANS},
    {"n", NRHS, NRHS_IS_N},
    {"none", PEERS, NO_PEER}, {"openblas", PEERS, PEER_OPENBLAS},
    {"cusolver", PEERS, PEER_CUSOLVER}, {"cusolver-x", PEERS, PEER_CUSOLVER_X},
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

static void read_list(settings *o, axis a, const char *list)
{
    const char *at = list;
    for (int i = 0; i < LONGEST_LIST; i++) {
        at = read_item(at, a, &o->values[a][i]);
        if (a == SIZES) o->columns[i] = o->values[a][i];
        if (a == SIZES && at && *at == 'x') at = read_number(at + 1, 1, &o->columns[i]);
        if (!at || (*at && *at != ',')) die("--%s does not take \"%s\"; see --help", FLAGS[a].name, list);
        o->counts[a] = i + 1;
        if (!*at++) return;
    }
    die("--%s takes at most %d values", FLAGS[a].name, LONGEST_LIST);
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
                               [MEMORY] = has_gpu ? "device" : "pageable",
                               [LAYOUT] = "col",
                               [PAD] = "0",
                               [BLOCK] = "0",
                               [CAP] = "0",
                               [THREADS] = "0",
                               [SIZES] = "256,1024,4096",
                               [TRANS] = "N",
                               [NRHS] = "1",
                               [PEERS] = "cusolver,cusolver-x,openblas"};
    settings o = {.budget = 0.15};

    for (int flag; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        switch (flag) {
        case BUDGET: o.budget = read_seconds(optarg); break;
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
