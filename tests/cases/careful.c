#include "cases.h"

const test careful_tests[] = {{0}};
