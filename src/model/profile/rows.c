#include "model/profile/rows.h"

#include <math.h>

#include "base/hash.h"

/* What makes two sites the same row. File paths are interned, so they compare as pointers. */
typedef struct {
    const void *pointer;
    const char *name;
    guint64 number;
} Identity;

typedef struct {
    Identity identity; /* first, so that a group is its own hash key */
    guint row;
    SwoopPart own, total, ordinary;
    const SwoopSite *last_in_total; /* so that recursion counts once */
} Group;

typedef struct {
    const SwoopProfile *profile;
    SwoopGrouping by;
    GArray *rows;
    GHashTable *groups;
    double unknown_thread; /* the share of the samples that name none */
} Table;

static guint identity_hash(gconstpointer data)
{
    const Identity *identity = data;
    return g_direct_hash(identity->pointer) * 31 + swoop_hash64(&identity->number);
}

static gboolean identity_equal(gconstpointer left, gconstpointer right)
{
    const Identity *a = left, *b = right;
    return a->pointer == b->pointer && a->number == b->number && g_strcmp0(a->name, b->name) == 0;
}

static void group_free(gpointer data)
{
    Group *group = data;
    swoop_part_clear(&group->own);
    swoop_part_clear(&group->total);
    swoop_part_clear(&group->ordinary);
    g_free(group);
}

SwoopDetail swoop_grouping_detail(SwoopGrouping by)
{
    return by == SWOOP_BY_FUNCTION || by == SWOOP_BY_THREAD ? SWOOP_DETAIL_DEFINITIONS
                                                            : SWOOP_DETAIL_LINES;
}

gboolean swoop_rows_have_totals(const SwoopProfile *profile, SwoopGrouping by)
{
    return profile->has_stacks &&
           (by == SWOOP_BY_FUNCTION || by == SWOOP_BY_INLINE || by == SWOOP_BY_FILE);
}

gboolean swoop_rows_have_ordinary(const SwoopProfile *profile)
{
    return profile->ordinary != NULL || profile->ordinary_trouble != NULL;
}

/* Fills in the row that this site alone would make, and returns that row's identity. */
static Identity describe(const Table *table, const SwoopSite *site, SwoopRow *row)
{
    if (table->by == SWOOP_BY_THREAD) {
        *row = (SwoopRow){.thread = swoop_threads_find(table->profile->threads, site->thread)};
        return (Identity){.number = site->thread};
    }
    const SwoopResolved *resolved = &site->resolved;
    const SwoopFunction *owner = resolved->function;
    *row = (SwoopRow){.function = owner, .has_address = TRUE, .address = site->address};
    if (owner == NULL)
        return (Identity){.number = site->address};

    SwoopFrame inner = {owner->name, owner->short_name, .defined = resolved->defined};
    if (resolved->depth > 0)
        inner = resolved->frames[0];
    gboolean inlined = resolved->depth > 1;
    row->name = owner->name;
    row->short_name = owner->short_name;

    switch (table->by) {
    case SWOOP_BY_ADDRESS:
        row->location = inner.at;
        row->inlined = resolved->frames;
        row->inlined_count = inlined ? resolved->depth - 1 : 0;
        return (Identity){.number = site->address};
    case SWOOP_BY_FILE:
        *row = (SwoopRow){.location.file = inner.at.file};
        return (Identity){.pointer = inner.at.file};
    case SWOOP_BY_LINE:
        *row =
            (SwoopRow){inner.name, inner.short_name, inlined ? NULL : owner, .location = inner.at};
        if (inner.at.file == NULL || inner.at.line == 0)
            return (Identity){.pointer = owner};
        return (Identity){.pointer = inner.at.file, .number = inner.at.line};
    case SWOOP_BY_INLINE:
        *row = (SwoopRow){inner.name, inner.short_name, inlined ? NULL : owner,
                          !inlined,   owner->address,   inner.defined};
        if (inner.defined.file == NULL)
            return (Identity){.pointer = inlined ? NULL : owner, .name = inner.name};
        return (Identity){inner.defined.file, inner.name, inner.defined.line};
    case SWOOP_BY_FUNCTION:
    case SWOOP_BY_THREAD:
        break;
    }
    row->address = owner->address;
    row->location = resolved->defined;
    return (Identity){.pointer = owner};
}

/* Several functions can share a row. It is named after the first by a fixed order, preferring one
 * with code of its own, so that the result does not depend on the order of the samples. */
static gboolean names_better(const SwoopRow *a, const SwoopRow *b)
{
    if (a->function == NULL || b->function == NULL)
        return a->function != b->function ? a->function != NULL : g_strcmp0(a->name, b->name) < 0;
    return a->function->address < b->function->address;
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const SwoopRow *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    if (a->total_share.value != b->total_share.value)
        return a->total_share.value > b->total_share.value ? -1 : 1;
    if (a->thread != NULL && b->thread != NULL)
        return g_strcmp0(a->thread->name, b->thread->name);
    if (a->has_address != b->has_address)
        return a->has_address ? -1 : 1;
    if (a->has_address && a->address != b->address)
        return a->address < b->address ? -1 : 1;
    int order = g_strcmp0(a->location.file, b->location.file);
    if (order == 0 && a->location.line != b->location.line)
        order = a->location.line < b->location.line ? -1 : 1;
    return order != 0 ? order : g_strcmp0(a->name, b->name);
}

static Group *group_of(Table *table, const SwoopSite *site)
{
    SwoopRow own;
    Group key = {describe(table, site, &own), table->rows->len};
    own.has_address = own.has_address && swoop_address_is_real(own.address);
    Group *group = g_hash_table_lookup(table->groups, &key);
    if (group == NULL) {
        g_hash_table_add(table->groups, group = g_memdup2(&key, sizeof key));
        g_array_append_val(table->rows, own);
    }
    SwoopRow *row = &g_array_index(table->rows, SwoopRow, group->row);
    if (names_better(&own, row)) {
        own.samples = row->samples;
        own.recent = row->recent;
        own.has_inlined = row->has_inlined;
        own.idle = row->idle;
        *row = own;
    }
    return group;
}

static void add_own(Table *table, const SwoopSite *site)
{
    Group *group = group_of(table, site);
    SwoopPart part = swoop_site_part(site);
    swoop_part_add(&group->own, &part);
    SwoopRow *row = &g_array_index(table->rows, SwoopRow, group->row);
    row->idle = site->idle && (row->idle || row->samples == 0);
    row->samples += site->samples;
    row->recent += site->recent;
    row->has_inlined = row->has_inlined || site->resolved.depth > 1;
}

/* Counts `site` for one frame of its stack, and for the functions that this one is inlined into. */
static void add_total(Table *table, const SwoopSite *site, SwoopResolved frame)
{
    SwoopPart part = swoop_site_part(site);
    while (frame.function != NULL) {
        Group *group = group_of(table, &(SwoopSite){.resolved = frame});
        if (group->last_in_total != site)
            swoop_part_add(&group->total, &part);
        group->last_in_total = site;
        if (table->by == SWOOP_BY_FUNCTION || frame.depth <= 1)
            return;
        frame.frames++;
        frame.depth--;
    }
}

static void add_ordinary(Table *table, const SwoopSite *site)
{
    SwoopRow unused;
    Group *group = g_hash_table_lookup(table->groups, &(Group){describe(table, site, &unused)});
    SwoopPart part = swoop_site_part(site);
    if (group != NULL)
        swoop_part_add(&group->ordinary, &part);
}

static SwoopShare share_of(const SwoopProfile *profile, const SwoopPart *part)
{
    SwoopEstimate estimate = swoop_profile_estimate(profile, part);
    return swoop_estimate_share(&estimate);
}

static void finish_row(const Table *table, const Group *group)
{
    SwoopRow *row = &g_array_index(table->rows, SwoopRow, group->row);
    row->weight = group->own.weight;
    row->share = share_of(table->profile, &group->own);
    if (row->thread != NULL && row->thread->id != 0) /* samples without a thread may be its own */
        row->share.high = MIN(row->share.high + table->unknown_thread, 1);
    row->total = group->total.samples;
    if (row->total > 0)
        row->total_share = share_of(table->profile, &group->total);
    const SwoopProfile *ordinary = table->profile->ordinary;
    row->ordinary_samples = group->ordinary.samples;
    row->ordinary_share =
        ordinary != NULL ? share_of(ordinary, &group->ordinary) : (SwoopShare){NAN, NAN, NAN};
}

GArray *swoop_profile_rows_within(const SwoopProfile *profile, SwoopGrouping by,
                                  const SwoopFunction *function)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(identity_hash, identity_equal, group_free, NULL);
    Table table = {profile, by, g_array_new(FALSE, FALSE, sizeof(SwoopRow)), groups};
    gboolean totals = swoop_rows_have_totals(profile, by);
    gboolean lists_outside = by == SWOOP_BY_ADDRESS || by == SWOOP_BY_THREAD;

    SWOOP_FOR_ARRAY (const SwoopSite, site, profile->sites) {
        const SwoopFunction *owner = site->resolved.function;
        if (function != NULL ? owner == function : owner != NULL || lists_outside)
            add_own(&table, site);
        if (by == SWOOP_BY_THREAD && site->thread == 0)
            table.unknown_thread += swoop_profile_fraction(profile, site->weight);
        if (!totals)
            continue;
        if (function == NULL || owner == function)
            add_total(&table, site, site->resolved);
        for (const SwoopCaller *caller = site->caller; caller != NULL; caller = caller->caller)
            if (function == NULL || caller->resolved.function == function)
                add_total(&table, site, caller->resolved);
    }
    for (guint i = 0; profile->ordinary != NULL && i < profile->ordinary->sites->len; i++) {
        const SwoopSite *site = &g_array_index(profile->ordinary->sites, SwoopSite, i);
        const SwoopFunction *owner = site->resolved.function;
        if (function != NULL ? owner == function : owner != NULL || lists_outside)
            add_ordinary(&table, site);
    }
    SWOOP_FOR_TABLE (group, unused, groups)
        finish_row(&table, group);
    g_array_sort(table.rows, compare_rows);
    return table.rows;
}

GArray *swoop_profile_rows(const SwoopProfile *profile, SwoopGrouping by)
{
    return swoop_profile_rows_within(profile, by, NULL);
}
