#include "own_lapack.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an int64_t must also read as an int32_t");

void forward(void *function, const request *r)
{
    typedef const void *p;
    union {
        void (*getrf)(p, p, p, p, p, p);
        void (*getrs)(p, p, p, p, p, p, p, p, p, size_t trans_length);
        void (*gesv)(p, p, p, p, p, p, p, p);
        void (*getri)(p, p, p, p, p, p, p);
    } f;
    memcpy(&f, (const void *)&function, sizeof f);

    if (r->routine == GETRF)
        f.getrf(&r->m, &r->n, r->A, &r->lda, r->ipiv, r->info);
    else if (r->routine == GETRS)
        f.getrs(&r->trans, &r->n, &r->nrhs, r->A, &r->lda, r->ipiv, r->B, &r->ldb, r->info, 1);
    else if (r->routine == GESV)
        f.gesv(&r->n, &r->nrhs, r->A, &r->lda, r->ipiv, r->B, &r->ldb, r->info);
    else
        f.getri(&r->n, r->A, &r->lda, r->ipiv, r->work, &r->lwork, r->info);
}

/* An empty problem is valid at either width, and shows how much of info the routine writes. */
static bool takes_64_bits(void *function, routine which)
{
    int64_t info = INT64_MAX, ipiv = 1;
    double any[2] = {0};
    forward(function, &(request){which, .trans = 'N', .lda = 1, .ldb = 1, .lwork = 1, .A = any, .B = any,
                                 .work = any, .ipiv = &ipiv, .info = &info});
    return info < INT64_MAX - UINT32_MAX;
}

/* The loaded object at an address. The program itself is "", which dlopen also takes. */
static const char *object_at(const void *address)
{
    Dl_info unused;
    struct link_map *map = NULL;
    return dladdr1(address, &unused, (void **)&map, RTLD_DL_LINKMAP) ? map->l_name : NULL;
}

static void *open_loaded(const char *object)
{
    return object ? dlopen(object, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Loses the handle on purpose, so that the address never comes to mean something else. */
static void keep_loaded(const void *address) { (void)open_loaded(object_at(address)); }

/* In an object or in the libraries that it was linked with. */
static void *look_in(const char *object, const char *name)
{
    void *handle = open_loaded(object);
    if (!handle) return NULL;
    void *address = dlsym(handle, name);
    dlclose(handle);
    return address;
}

/* The drop-in is no LAPACK, and nor is a tracer ahead of it: either would call back for ever. */
static own_lapack examine(const symbol *s, void *function)
{
    static const char in_drop_in;
    if (!function || function == dlsym(RTLD_DEFAULT, s->name) ||
        object_at(function) == object_at(&in_drop_in))
        return (own_lapack){.is_ilp64 = s->is_ilp64};
    keep_loaded(function);
    return (own_lapack){function, .is_ilp64 = takes_64_bits(function, s->routine)};
}

typedef struct nth_object {
    int n;
    char name[PATH_MAX];
} nth_object;

/* The name is copied out because dlopen must not be called from here. */
static int name_nth_object(struct dl_phdr_info *object, size_t size, void *wanted)
{
    nth_object *nth = wanted;
    (void)size;
    return nth->n-- == 0 && snprintf(nth->name, sizeof nth->name, "%s", object->dlpi_name) >= 0;
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    return (int)(object->dlpi_adds % INT_MAX) + 1;
}

static int load_count(void) { return dl_iterate_phdr(read_load_count, NULL); }

/* A BLAS that came after libdlu is libdlu's, not the program's. */
static own_lapack search_all_objects(const symbol *s)
{
    own_lapack first = examine(s, NULL);
    const void *of_libdlu = NULL;
    nth_object object;
    for (int n = 0; object.n = n, dl_iterate_phdr(name_nth_object, &object); n++) {
        if (look_in(object.name, "dlu_create")) of_libdlu = look_in(BLAS_SONAME, s->name);
        void *function = look_in(object.name, s->name);
        if (function == of_libdlu || function == first.function) continue;
        const own_lapack found = examine(s, function);
        if (!first.function) first = found;
        if (found.function && found.is_ilp64 != first.is_ilp64) return (own_lapack){.is_ambiguous = true};
    }
    return first;
}

typedef struct call_site {
    const void *return_address;
    own_lapack lapack;
    int load_count; /* 0, unless the next dlopen could change the answer */
    struct call_site *next;
} call_site;

/* As for the dynamic linker, the global scope comes before the caller's own libraries. But if their integers
 * differ, the caller was built for its own. After a tail call, or through a pointer, the return address can
 * be in an object that has none. */
static call_site resolve(const symbol *s, const void *return_address)
{
    const own_lapack global = examine(s, dlsym(RTLD_NEXT, s->name));
    const own_lapack local = examine(s, look_in(object_at(return_address), s->name));
    if (local.function && (!global.function || global.is_ilp64 != local.is_ilp64)) {
        keep_loaded(return_address);
        return (call_site){return_address, .lapack = local};
    }
    if (global.function) return (call_site){return_address, .lapack = global};
    const int before = load_count();
    return (call_site){return_address, search_all_objects(s), .load_count = before};
}

/* The list only grows, and takes no lock: one would deadlock with dlopen's, or in a forked child. */
own_lapack find_own_lapack(symbol *s, const void *return_address)
{
    for (const call_site *c = atomic_load(&s->call_sites); c; c = c->next)
        if (c->return_address == return_address && (!c->load_count || c->load_count == load_count()))
            return c->lapack;

    const call_site found = resolve(s, return_address);
    call_site *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = found;
        while (!atomic_compare_exchange_weak(&s->call_sites, &kept->next, kept)) {
        }
    }
    return found.lapack;
}
