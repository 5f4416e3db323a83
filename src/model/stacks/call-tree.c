#include "model/stacks/call-tree.h"

#include <string.h>

#include "base/text.h"

#define NO_FILE "(no line information)"

/* Stacks that share their frames in a session need not do so here: inverted, each may have 1,024
 * nodes of its own. Past this many, the coldest stacks end early in this step. */
#define MAX_NODES 250000
static const SwoopCallStep more = {SWOOP_CALL_STEP_OUTSIDE, "(too many frames to show)",
                                   "(too many frames to show)"};

typedef struct Branch Branch;
struct Branch {
    Branch *parent;
    SwoopCallStep step;
    SwoopPart total;
    SwoopPart self;
    double hottest_site;
    GPtrArray *children; /* or NULL */
};

static guint branch_hash(gconstpointer data)
{
    const Branch *branch = data;
    return g_direct_hash(branch->parent) * 31 + swoop_call_step_hash(&branch->step);
}

static gboolean branch_equal(gconstpointer left, gconstpointer right)
{
    const Branch *a = left, *b = right;
    return a->parent == b->parent && swoop_call_step_equal(&a->step, &b->step);
}

static void branch_free(gpointer data)
{
    g_clear_pointer(&((Branch *)data)->children, g_ptr_array_unref);
    g_free(data);
}

static Branch *descend(GHashTable *branches, Branch *parent, const SwoopCallStep *step,
                       const SwoopPart *part)
{
    Branch fresh = {parent, *step};
    Branch *child = g_hash_table_lookup(branches, &fresh);
    if (child == NULL && step != &more && g_hash_table_size(branches) >= MAX_NODES)
        return descend(branches, parent, &more, part);
    if (child == NULL) {
        g_hash_table_add(branches, child = g_memdup2(&fresh, sizeof fresh));
        if (parent->children == NULL)
            parent->children = g_ptr_array_new();
        g_ptr_array_add(parent->children, child);
    }
    if (part->weight > child->hottest_site) {
        child->hottest_site = part->weight;
        child->step = *step;
    }
    swoop_part_add(&child->total, part);
    return child;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static void add_image_and_file(SwoopCallTree *self, const SwoopProfile *profile,
                               const SwoopSite *site, GArray *steps)
{
    const SwoopResolved *resolved = &site->resolved;
    const char *image = resolved->function != NULL
                            ? swoop_program_image_path_of(profile->program, resolved->function)
                            : NULL;
    if (image == NULL)
        return;
    const char *file = resolved->defined.file;
    if (file == NULL && resolved->depth > 0)
        file = resolved->frames[resolved->depth - 1].at.file;
    g_autofree char *clean = swoop_clean_text(image, -1, FALSE);
    const char *path = g_string_chunk_insert_const(self->names, clean);
    SwoopCallStep groups[] = {
        {SWOOP_CALL_STEP_IMAGE, path, base_name(path)},
        {SWOOP_CALL_STEP_FILE, file != NULL ? file : NO_FILE,
         base_name(file != NULL ? file : NO_FILE), .at.file = file},
    };
    g_array_append_vals(steps, groups, G_N_ELEMENTS(groups));
}

static int compare_branches(gconstpointer left, gconstpointer right)
{
    const SwoopCallStep *a = &(*(Branch *const *)left)->step, *b = &(*(Branch *const *)right)->step;
    int order = strcmp(a->short_name, b->short_name);
    if (order == 0)
        order = strcmp(a->name, b->name);
    if (order == 0)
        order = g_strcmp0(a->defined.file, b->defined.file);
    return order != 0 ? order : SWOOP_COMPARE(a->address, b->address);
}

typedef struct {
    Branch *branch;
    guint parent;
    double start;
} Pending;

static void lay_out(SwoopCallTree *self, Branch *root)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    g_array_append_vals(pending, &(Pending){root}, 1);
    for (guint index = 0; pending->len > 0; index++) {
        Pending next = g_array_index(pending, Pending, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        const Branch *branch = next.branch;
        guint depth = index > 0 ? self->nodes[next.parent].depth + 1 : 0;
        self->nodes[index] = (SwoopCallNode){branch->step,
                                             branch->total.samples,
                                             branch->self.samples,
                                             next.start,
                                             depth,
                                             next.parent,
                                             index + 1,
                                             branch->total.weight,
                                             branch->self.weight,
                                             branch->total.scatter};
        self->max_depth = MAX(self->max_depth, depth);
        if (branch->children == NULL)
            continue;
        g_ptr_array_sort(branch->children, compare_branches);
        double start = next.start + branch->total.weight - branch->self.weight;
        for (guint i = branch->children->len; i-- > 0;) {
            Branch *child = branch->children->pdata[i];
            start -= child->total.weight;
            g_array_append_vals(pending, &(Pending){child, index, start}, 1);
        }
    }
    for (guint index = self->count - 1; index > 0; index--) {
        SwoopCallNode *parent = &self->nodes[self->nodes[index].parent];
        parent->end = MAX(parent->end, self->nodes[index].end);
    }
}

static int hottest_first(gconstpointer left, gconstpointer right)
{
    double a = (*(SwoopSite *const *)left)->weight, b = (*(SwoopSite *const *)right)->weight;
    return SWOOP_COMPARE(b, a);
}

static GPtrArray *order_sites(const SwoopProfile *profile)
{
    GPtrArray *sites = g_ptr_array_sized_new(profile->sites->len);
    for (guint i = 0; i < profile->sites->len; i++)
        g_ptr_array_add(sites, &g_array_index(profile->sites, SwoopSite, i));
    if (profile->has_stacks)
        g_ptr_array_sort(sites, hottest_first);
    return sites;
}

SwoopCallTree *swoop_call_tree_new(const SwoopProfile *profile, SwoopTreeFlags flags)
{
    SwoopCallTree *self = g_new0(SwoopCallTree, 1);
    self->names = g_string_chunk_new(256);
    g_autoptr(GHashTable) branches =
        g_hash_table_new_full(branch_hash, branch_equal, branch_free, NULL);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(SwoopCallStep));
    Branch root = {.step = {SWOOP_CALL_STEP_ALL, "All code", "All code"}};
    g_autoptr(GPtrArray) sites = order_sites(profile);

    SWOOP_FOR_POINTERS (const SwoopSite, site, sites) {
        g_array_set_size(steps, 0);
        if (!profile->has_stacks)
            add_image_and_file(self, profile, site, steps);
        swoop_site_call_path(site, steps);

        Branch *branch = &root;
        SwoopPart part = {site->samples, site->weight,
                          flags & SWOOP_TREE_SCATTER ? site->scatter : NULL};
        swoop_part_add(&root.total, &part);
        const SwoopThreadInfo *thread = swoop_threads_find(profile->threads, site->thread);
        if ((flags & SWOOP_TREE_THREADS) && thread != NULL)
            branch = descend(branches, branch,
                             &(SwoopCallStep){SWOOP_CALL_STEP_THREAD, thread->name, thread->name},
                             &part);
        for (guint level = 0; level < steps->len && branch->step.name != more.name; level++) {
            guint at = flags & SWOOP_TREE_INVERTED ? steps->len - 1 - level : level;
            branch = descend(branches, branch, &g_array_index(steps, SwoopCallStep, at), &part);
        }
        swoop_part_add(&branch->self, &(SwoopPart){part.samples, part.weight});
    }

    self->count = g_hash_table_size(branches) + 1;
    self->nodes = g_new0(SwoopCallNode, self->count);
    lay_out(self, &root);
    g_clear_pointer(&root.children, g_ptr_array_unref);
    return self;
}

void swoop_call_tree_free(SwoopCallTree *self)
{
    g_string_chunk_free(self->names);
    for (guint i = 0; i < self->count; i++)
        g_free(self->nodes[i].scatter);
    g_free(self->nodes);
    g_free(self);
}

guint swoop_call_tree_find(const SwoopCallTree *self, const SwoopCallTree *other, guint node)
{
    guint depth = other->nodes[node].depth, found = 0;
    g_autofree guint *path = g_new0(guint, depth + 1);
    for (; node > 0; node = other->nodes[node].parent)
        path[other->nodes[node].depth] = node;
    for (guint level = 1; level <= depth; level++) {
        guint child = found + 1;
        while (child < self->nodes[found].end &&
               !swoop_call_step_equal(&self->nodes[child].step, &other->nodes[path[level]].step))
            child = self->nodes[child].end;
        if (child >= self->nodes[found].end)
            break;
        found = child;
    }
    return found;
}

double swoop_call_tree_search(const SwoopCallTree *self, const char *text, gboolean *matches)
{
    double weight = 0;
    guint counted_until = 0;
    for (guint i = 0; i < self->count; i++) {
        const SwoopCallNode *node = &self->nodes[i];
        gboolean is_path =
            node->step.kind == SWOOP_CALL_STEP_IMAGE || node->step.kind == SWOOP_CALL_STEP_FILE;
        matches[i] =
            i > 0 && strcasestr(is_path ? node->step.short_name : node->step.name, text) != NULL;
        if (matches[i] && i >= counted_until) {
            weight += node->weight;
            counted_until = node->end;
        }
    }
    return weight;
}
