#include "cases.h"

const test batched_tests[] = {{0}};
