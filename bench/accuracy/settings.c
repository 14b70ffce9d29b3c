#include "settings.h"

#include "families.h"
#include "util.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: dlu_accuracy [options] [FILE.mtx ...]\n"
    "Factors each matrix in native arithmetic and in another, and compares max |PA - LU| / (|L||U|),\n"
    "in units of round-off. Files are square Matrix Market coordinate matrices: real, complex, integer or\n"
    "pattern; general, symmetric, skew-symmetric or hermitian.\n"
    "  --type s,d,c,z                  default all\n"
    "  --family NAME,...               default all, or none if there are files\n"
    "  --size N                        of the families; default 4096\n"
    "  --arithmetic fastest|emulated   the one to test; default fastest\n"
    "  --block WIDTH                   default 0: libdlu's choice\n"
    "  --mode native|cpu               default native, on device memory\n"
    "  --columns COUNT                 how many are checked; default 32\n"
    "The exit status is 1 if an error is more than 4 times native arithmetic's, if only one of the two has\n"
    "NaN or Inf, or if native arithmetic's own error is more than rounding can explain.\n"
    "The families follow. Those that are scaled span 1e+-4, or if wide, nearly the type's whole range.\n";

static void print_help(void)
{
    fputs(USAGE, stdout);
    for (int i = 0; family_name(i); i++) printf("  %s\n", family_name(i));
}

const char *type_name(int index) { return (const char *[]){"s", "d", "c", "z", NULL}[index]; }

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

static bool is_first(const char *word, const char *first, const char *second)
{
    if (strcmp(word, first) != 0 && strcmp(word, second) != 0)
        die("\"%s\" is neither %s nor %s; see --help", word, first, second);
    return strcmp(word, first) == 0;
}

static int64_t read_count(const char *flag, const char *text, int smallest)
{
    char *end = NULL;
    const int64_t count = strtoll(text, &end, 10);
    if (end == text || *end || count < smallest || count > INT32_MAX)
        die("--%s takes a whole number from %d up, not \"%s\"", flag, smallest, text);
    return count;
}

settings read_settings(int argc, char **argv)
{
    static const struct option FLAGS[] = {
        {"type", 1, NULL, 't'},       {"family", 1, NULL, 'f'}, {"size", 1, NULL, 'n'},
        {"arithmetic", 1, NULL, 'a'}, {"block", 1, NULL, 'b'},  {"mode", 1, NULL, 'm'},
        {"columns", 1, NULL, 'c'},    {"help", 0, NULL, 'h'},   {0}};
    settings s = {.types = UINT32_MAX, .n = 4096, .columns = 32, .options = *DLU_WITH(.mode = DLU_NATIVE)};
    for (int flag; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        switch (flag) {
        case 't': s.types = read_set("type", optarg, type_name); break;
        case 'f': s.families = read_set("family", optarg, family_name); break;
        case 'n': s.n = read_count("size", optarg, 1); break;
        case 'c': s.columns = read_count("columns", optarg, 1); break;
        case 'b': s.options.block_size = read_count("block", optarg, 0); break;
        case 'm': s.options.mode = is_first(optarg, "native", "cpu") ? DLU_NATIVE : DLU_CPU; break;
        case 'a':
            s.options.arithmetic =
                is_first(optarg, "fastest", "emulated") ? DLU_FASTEST_ARITHMETIC : DLU_EMULATED_ARITHMETIC;
            break;
        case 'h': print_help(); exit(0);
        default: die("see --help");
        }
    }
    s.files = argv + optind;
    if (!s.families && !*s.files) s.families = UINT32_MAX;
    return s;
}
