#include "model/compare/matching.h"

#include "base/arrays.h"
#include "base/path.h"

struct SwoopMatching {
    SwoopProgram *programs[2];
    GHashTable *by_name[2];          /* the first function of each name */
    const SwoopFunction **next[2];   /* the next of the same name, by index */
    SwoopFunctionMatch **matches[2]; /* by index; filled in a name at a time */
    GPtrArray *owned;
};

/* The functions of one name in one file. */
typedef struct {
    const char *file;
    GPtrArray *path;
    guint closest; /* the index of the other side's most similar home, or G_MAXUINT */
    SwoopFunctionMatch *match;
} Home;

SwoopMatching *swoop_matching_new(SwoopProgram *before, SwoopProgram *after)
{
    SwoopMatching *self =
        SWOOP_NEW(SwoopMatching, {before, after}, .owned = g_ptr_array_new_with_free_func(g_free));
    for (SwoopSide side = SWOOP_BEFORE; side <= SWOOP_AFTER; side++) {
        guint count = swoop_program_function_count(self->programs[side]);
        self->by_name[side] = g_hash_table_new(g_str_hash, g_str_equal);
        self->next[side] = g_new0(const SwoopFunction *, count);
        self->matches[side] = g_new0(SwoopFunctionMatch *, count);
        for (guint i = count; i-- > 0;) {
            const SwoopFunction *function = swoop_program_function(self->programs[side], i);
            self->next[side][i] = g_hash_table_lookup(self->by_name[side], function->name);
            g_hash_table_insert(self->by_name[side], (char *)function->name, (gpointer)function);
        }
    }
    return self;
}

void swoop_matching_free(SwoopMatching *self)
{
    for (SwoopSide side = SWOOP_BEFORE; side <= SWOOP_AFTER; side++) {
        g_hash_table_unref(self->by_name[side]);
        g_free(self->next[side]);
        g_free(self->matches[side]);
    }
    g_ptr_array_unref(self->owned);
    g_free(self);
}

static void home_clear(gpointer home)
{
    g_ptr_array_unref(((Home *)home)->path);
}

static Home *home_of(GArray *homes, const char *file)
{
    SWOOP_FOR_ARRAY (Home, home, homes)
        if (home->file == file)
            return home;
    g_array_append_vals(homes, &(Home){file, swoop_path_split(file != NULL ? file : "")}, 1);
    return &g_array_index(homes, Home, homes->len - 1);
}

static void find_closest(GArray *homes, GArray *others)
{
    SWOOP_FOR_ARRAY (Home, home, homes) {
        home->closest = G_MAXUINT;
        for (guint j = 0, best = 0; j < others->len; j++) {
            guint exact;
            guint common =
                swoop_path_common_tail(home->path, g_array_index(others, Home, j).path, &exact);
            if (common + exact > best) {
                best = common + exact;
                home->closest = j;
            }
        }
    }
}

static SwoopFunctionMatch *match_new(SwoopMatching *self)
{
    SwoopFunctionMatch *match = g_new0(SwoopFunctionMatch, 1);
    g_ptr_array_add(self->owned, match);
    return match;
}

/* With `as_one`, all the homes get the same match, whatever their files. */
static void pair_homes(SwoopMatching *self, GArray *homes[2], gboolean as_one)
{
    SwoopFunctionMatch *only = as_one ? match_new(self) : NULL;
    find_closest(homes[SWOOP_BEFORE], homes[SWOOP_AFTER]);
    find_closest(homes[SWOOP_AFTER], homes[SWOOP_BEFORE]);
    for (SwoopSide side = SWOOP_BEFORE; side <= SWOOP_AFTER; side++)
        for (guint i = 0; i < homes[side]->len; i++) {
            Home *home = &g_array_index(homes[side], Home, i);
            const Home *earlier = side == SWOOP_AFTER && home->closest != G_MAXUINT
                                      ? &g_array_index(homes[SWOOP_BEFORE], Home, home->closest)
                                      : NULL;
            home->match = as_one                                     ? only
                          : earlier != NULL && earlier->closest == i ? earlier->match
                                                                     : match_new(self);
        }
}

static void match_name(SwoopMatching *self, const char *name)
{
    GArray *homes[2];
    gboolean lacks_file = FALSE;
    for (SwoopSide side = SWOOP_BEFORE; side <= SWOOP_AFTER; side++) {
        homes[side] = swoop_array_new(sizeof(Home), home_clear);
        for (const SwoopFunction *function = g_hash_table_lookup(self->by_name[side], name);
             function != NULL; function = self->next[side][function->index]) {
            const char *file = swoop_program_definition(self->programs[side], function).file;
            lacks_file |= home_of(homes[side], file)->file == NULL;
        }
    }
    /* A name that is in one file of each build is the same function, even if it has moved. */
    pair_homes(self, homes, lacks_file || MAX(homes[0]->len, homes[1]->len) == 1);

    for (SwoopSide side = SWOOP_BEFORE; side <= SWOOP_AFTER; side++) {
        for (const SwoopFunction *function = g_hash_table_lookup(self->by_name[side], name);
             function != NULL; function = self->next[side][function->index]) {
            SwoopLocation defined = swoop_program_definition(self->programs[side], function);
            SwoopFunctionMatch *match = home_of(homes[side], defined.file)->match;
            self->matches[side][function->index] = match;
            if (match->functions[side] != NULL)
                continue;
            match->functions[side] = function;
            if (defined.file != NULL)
                match->defined = defined;
        }
        g_array_unref(homes[side]);
    }
}

const SwoopFunctionMatch *swoop_matching_find(SwoopMatching *self, SwoopSide side,
                                              const SwoopFunction *function)
{
    if (self->matches[side][function->index] == NULL)
        match_name(self, function->name);
    return self->matches[side][function->index];
}
