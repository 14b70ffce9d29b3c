#include "cases.h"

const test mixed_tests[] = {{0}};
