#include "cases.h"

const test condition_tests[] = {{0}};
