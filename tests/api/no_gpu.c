/* For backends that have no GPU, or can pretend so. */
#include "support/suite.h"

void works_without_gpu(problem p)
{
    dlu_handle *numbered = NULL;
    CHECK(dlu_create(&numbered, 0) == DLU_NO_GPU && !numbered);
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);

    p = solving(all_in(p, PAGEABLE), GESV, 700, 2); /* DLU_AUTO would take a GPU for this */
    open_problem(&p);
    for (p.options.mode = DLU_AUTO; p.options.mode <= DLU_CPU; p.options.mode++) {
        run_problem(&p);
        if (needs_gpu(p.options.mode))
            expect_refusal(&p, DLU_NO_GPU, "");
        else
            verify(&p);
    }
    close_problem(&p);
    CHECK(dlu_trim(p.handle) == DLU_OK);
    dlu_destroy(p.handle);
}
