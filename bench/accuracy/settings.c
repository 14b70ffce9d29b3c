#include "settings.h"

#include "families.h"
#include "util.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: dlu_accuracy [options] [FILE.mtx ...]\n"
    "Compares libdlu's errors with cuSOLVER's, or without a GPU with OpenBLAS's, in units of round-off: the\n"
    "componentwise backward error, its signed mean, and the forward error. Files are square Matrix Market\n"
    "coordinate matrices: real, complex, integer or pattern; general, symmetric, skew-symmetric or "
    "hermitian.\n"
    "  --type s,d,c,z                         default all\n"
    "  --family NAME,...                      default all, or none if there are files\n"
    "  --size N                               of the families; default 4096\n"
    "  --routine getrf,getrs,getrs-many,getri default all\n"
    "  --mode native,hybrid,cpu               default native, or cpu without a GPU\n"
    "  --arithmetic fastest,native,emulated   default fastest\n"
    "  --block WIDTH                          default 0: libdlu's choice\n"
    "  --columns COUNT                        of the factors that are checked; default 16\n"
    "  --seeds COUNT                          matrices of each family or file; default 1. After a miss, 8 "
    "times as "
    "many\n"
    "The exit status is 1 if an error is more than 3 times the peer's, which counts as at least 8 units.\n"
    "The families follow. Those that are scaled span 1e+-4, or if wide, nearly the type's whole range.\n";

static void print_help(void)
{
    fputs(USAGE, stdout);
    for (int i = 0; family_name(i); i++) printf("  %s\n", family_name(i));
}

const char *type_name(int index) { return (const char *[]){"s", "d", "c", "z", NULL}[index]; }
const char *mode_name(int index) { return (const char *[]){"native", "hybrid", "cpu", NULL}[index]; }
const char *arithmetic_name(int index)
{
    return (const char *[]){"fastest", "native", "emulated", NULL}[index];
}
const char *task_name(int index)
{
    return (const char *[]){"getrf", "getrs", "getrs-many", "getri", NULL}[index];
}

static uint32_t read_set(const char *flag, char *list, const char *(*name)(int))
{
    uint32_t set = 0;
    for (const char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
        int i = 0;
        while (name(i) && strcmp(name(i), word) != 0) i++;
        if (!name(i)) die("--%s does not take \"%s\"; see --help", flag, word);
        set |= 1U << i;
    }
    if (!set) die("--%s needs a value; see --help", flag);
    return set;
}

static int64_t read_count(const char *flag, const char *text, int smallest)
{
    char *end = NULL;
    const int64_t count = strtoll(text, &end, 10);
    if (end == text || *end || count < smallest || count > INT32_MAX)
        die("--%s takes a whole number from %d up, not \"%s\"", flag, smallest, text);
    return count;
}

settings read_settings(int argc, char **argv, bool has_gpu)
{
    static const struct option FLAGS[] = {{"type", 1, NULL, 't'},
                                          {"family", 1, NULL, 'f'},
                                          {"size", 1, NULL, 'n'},
                                          {"arithmetic", 1, NULL, 'a'},
                                          {"block", 1, NULL, 'b'},
                                          {"mode", 1, NULL, 'm'},
                                          {"columns", 1, NULL, 'c'},
                                          {"routine", 1, NULL, 'r'},
                                          {"seeds", 1, NULL, 's'},
                                          {"help", 0, NULL, 'h'},
                                          {0}};
    settings s = {.types = UINT32_MAX,
                  .modes = has_gpu ? 1 : 1U << (DLU_CPU - DLU_NATIVE),
                  .arithmetics = 1,
                  .tasks = UINT32_MAX,
                  .n = 4096,
                  .columns = 16,
                  .seeds = 1};
    for (int flag; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        switch (flag) {
        case 't': s.types = read_set("type", optarg, type_name); break;
        case 'f': s.families = read_set("family", optarg, family_name); break;
        case 'n': s.n = read_count("size", optarg, 1); break;
        case 'c': s.columns = read_count("columns", optarg, 1); break;
        case 's': s.seeds = read_count("seeds", optarg, 1); break;
        case 'b': s.block_size = read_count("block", optarg, 0); break;
        case 'm': s.modes = read_set("mode", optarg, mode_name); break;
        case 'a': s.arithmetics = read_set("arithmetic", optarg, arithmetic_name); break;
        case 'r': s.tasks = read_set("routine", optarg, task_name); break;
        case 'h': print_help(); exit(0);
        default: die("see --help");
        }
    }
    s.files = argv + optind;
    if (!s.families && !*s.files) s.families = UINT32_MAX;
    return s;
}
