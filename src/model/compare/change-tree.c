#include "model/compare/change-tree.h"

#include <math.h>

/* One way down from the root, in either build. */
typedef struct Path Path;
struct Path {
    const Path *parent;
    SwoopCallStepKind kind;
    const SwoopFunctionMatch *match; /* NULL if the step is no function */
    const char *name;
    SwoopPart totals[2];
};

static void path_free(gpointer data)
{
    Path *path = data;
    swoop_part_clear(&path->totals[SWOOP_BEFORE]);
    swoop_part_clear(&path->totals[SWOOP_AFTER]);
    g_free(path);
}

static guint path_hash(gconstpointer data)
{
    const Path *path = data;
    return g_direct_hash(path->parent) * 31 + g_str_hash(path->name);
}

static gboolean path_equal(gconstpointer left, gconstpointer right)
{
    const Path *a = left, *b = right;
    return a->parent == b->parent && a->kind == b->kind && a->match == b->match &&
           g_str_equal(a->name, b->name);
}

/* Returns the path of each node. */
static Path **add_paths(GHashTable *known, SwoopMatching *matching, SwoopSide side,
                        const SwoopCallTree *tree)
{
    Path **paths = g_new0(Path *, tree->count);
    for (guint i = 0; i < tree->count; i++) {
        const SwoopCallNode *node = &tree->nodes[i];
        Path *parent = paths[node->parent];
        Path key = {parent, node->step.kind, .name = node->step.name};
        if (key.kind == SWOOP_CALL_STEP_FUNCTION)
            key.match = swoop_matching_find(matching, side, node->step.function);

        /* A function that calls a part split off from it is still one step. */
        if (parent != NULL && key.match != NULL && key.match == parent->match &&
            node->step.function != tree->nodes[node->parent].step.function) {
            paths[i] = parent;
            continue;
        }
        if ((paths[i] = g_hash_table_lookup(known, &key)) == NULL)
            g_hash_table_add(known, paths[i] = g_memdup2(&key, sizeof key));
        swoop_part_add(&paths[i]->totals[side],
                       &(SwoopPart){node->total, node->weight, node->scatter});
    }
    return paths;
}

gboolean swoop_comparison_has_stacks(const SwoopComparison *comparison)
{
    return comparison->profiles[SWOOP_BEFORE]->has_stacks &&
           comparison->profiles[SWOOP_AFTER]->has_stacks;
}

SwoopChangeTree *swoop_change_tree_new(const SwoopComparison *comparison, SwoopSide drawn)
{
    SwoopSide hidden = drawn == SWOOP_AFTER ? SWOOP_BEFORE : SWOOP_AFTER;
    SwoopChangeTree *self = g_new0(SwoopChangeTree, 1);
    self->tree = swoop_call_tree_new(comparison->profiles[drawn], SWOOP_TREE_SCATTER);
    self->changes = g_new(SwoopChange, self->tree->count);

    g_autoptr(SwoopCallTree) other =
        swoop_call_tree_new(comparison->profiles[hidden], SWOOP_TREE_SCATTER);
    g_autoptr(GHashTable) known = g_hash_table_new_full(path_hash, path_equal, path_free, NULL);
    g_autofree Path **paths = add_paths(known, comparison->matching, drawn, self->tree);
    g_free(add_paths(known, comparison->matching, hidden, other));

    double z = swoop_critical_z(g_hash_table_size(known));
    for (guint i = 0; i < self->tree->count; i++) {
        self->changes[i] = swoop_comparison_change(comparison, paths[i]->totals, z);
        if (self->changes[i].significant)
            self->largest = MAX(self->largest, fabs(self->changes[i].difference.value));
    }
    return self;
}

void swoop_change_tree_free(SwoopChangeTree *self)
{
    swoop_call_tree_free(self->tree);
    g_free(self->changes);
    g_free(self);
}

double swoop_change_tree_strength(const SwoopChangeTree *self, guint node)
{
    const SwoopChange *change = &self->changes[node];
    return change->significant ? change->difference.value / self->largest : 0;
}

char *swoop_change_describe(const SwoopChange *change)
{
    g_autofree char *interval = swoop_format_points_interval(change->difference);
    return g_strdup_printf("%s → %s, %s points (%s)%s", swoop_format_share(change->before, 2).text,
                           swoop_format_share(change->after, 2).text,
                           swoop_format_points(change->difference.value).text, interval,
                           change->significant ? "" : ", within the noise");
}
