/* Chooses the subcommand, and opens the machine and the table for it. */
#include "options.h"
#include "table.h"

#include <string.h>

/* The first needs no name on the command line. */
static const subcommand *const SUBCOMMANDS[] = {&routines_subcommand,
                                                &large_subcommand,
                                                &batched_subcommand,
                                                &interfaces_subcommand,
                                                &workspace_subcommand,
                                                &accuracy_subcommand,
                                                NULL};

int main(int argc, char **argv)
{
    const subcommand *named = NULL;
    for (int i = 0; argc > 1 && SUBCOMMANDS[i]; i++)
        if (strcmp(argv[1], SUBCOMMANDS[i]->name) == 0) named = SUBCOMMANDS[i];
    const subcommand *chosen = named ? named : &routines_subcommand;
    if (chosen->prepare) chosen->prepare(argv);

    const machine *gpu = open_gpu();
    settings s = {.machine = gpu ? gpu : &host_machine};
    read_options(&s, chosen, named ? argc - 1 : argc, named ? argv + 1 : argv, named ? NULL : SUBCOMMANDS);
    open_table(s.machine, s.csv, argv + 1);
    const int status = chosen->run(&s);
    close_table();
    return status;
}
