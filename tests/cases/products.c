#include "cases.h"

const test product_tests[] = {{0}};
