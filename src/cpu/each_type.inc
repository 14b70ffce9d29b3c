/* Includes the file TEMPLATE for each type: PARTS numbers of type REAL, whose size BITS has too. */
#define REAL float
#define BITS int32_t
#define PARTS 1
#define TYPED(name) name##_s
#include TEMPLATE
#undef REAL
#undef BITS
#undef PARTS
#undef TYPED

#define REAL double
#define BITS int64_t
#define PARTS 1
#define TYPED(name) name##_d
#include TEMPLATE
#undef REAL
#undef BITS
#undef PARTS
#undef TYPED

#define REAL float
#define BITS int32_t
#define PARTS 2
#define TYPED(name) name##_c
#include TEMPLATE
#undef REAL
#undef BITS
#undef PARTS
#undef TYPED

#define REAL double
#define BITS int64_t
#define PARTS 2
#define TYPED(name) name##_z
#include TEMPLATE
#undef REAL
#undef BITS
#undef PARTS
#undef TYPED

#define FOR_EACH_TYPE(name)                                                                                  \
    {                                                                                                        \
        [DLU_F32] = name##_s, [DLU_F64] = name##_d, [DLU_COMPLEX_F32] = name##_c,                            \
        [DLU_COMPLEX_F64] = name##_z                                                                         \
    }
