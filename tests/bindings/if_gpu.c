/* Runs its arguments as a command, or reports a skipped test if there is no GPU. */
#include <dlu.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

int main(int argc, char **argv)
{
    dlu_handle *handle = NULL;
    if (argc < 2) return 2;
    if (dlu_create(&handle, 0) == DLU_NO_GPU) {
        printf("Skipped: this test needs an NVIDIA GPU (%s).\n", dlu_last_error(NULL));
        return EXIT_SKIPPED;
    }
    dlu_destroy(handle);
    execvp(argv[1], argv + 1);
    perror(argv[1]);
    return 1;
}
