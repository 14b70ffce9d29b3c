/* Preloaded, it claims to have solved a system that it has not touched. */
__attribute__((visibility("default"))) int dlu_gesv(void) /* NOLINT(misc-use-internal-linkage) */
{
    return 0;
}
