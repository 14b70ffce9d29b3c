#include "cases.h"

const test inverse_tests[] = {{0}};
