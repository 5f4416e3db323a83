/* The Callgrind format. Inlined code counts for the line that calls it, so that each function's
 * cost is that of the report. */
#include <string.h>

#include "export/export-private.h"

#define UNKNOWN_FILE "???"

/* Readers know a function by its file and name alone. Both are interned. */
typedef struct {
    const char *file;
    const char *name;
    guint64 address; /* of the instruction; for a callee, of its start */
    guint line;
} Position;

typedef struct {
    Position at;
    Position callee; /* its name is NULL for the instruction's own cost */
    guint64 samples;
} Cost;

typedef struct {
    SwoopSink *out;
    GStringChunk *texts;
    GTree *costs;
    GHashTable *file_ids;
    GHashTable *name_ids;
} Writer;

static int compare_positions(const Position *a, const Position *b)
{
    int order = a->file != b->file ? g_strcmp0(a->file, b->file) : 0;
    if (order == 0 && a->name != b->name)
        order = g_strcmp0(a->name, b->name);
    return order != 0 ? order : SWOOP_COMPARE(a->address, b->address);
}

static int compare_costs(gconstpointer left, gconstpointer right, gpointer data)
{
    const Cost *a = left, *b = right;
    int order = compare_positions(&a->at, &b->at);
    return order != 0 ? order : compare_positions(&a->callee, &b->callee);
}

static void add_cost(Writer *self, Cost cost)
{
    Cost *known = g_tree_lookup(self->costs, &cost);
    if (known == NULL) {
        known = SWOOP_NEW(Cost, cost.at, cost.callee);
        g_tree_insert(self->costs, known, known);
    }
    known->samples += cost.samples;
}

static Position position_of(Writer *self, const SwoopCallStep *step, guint64 address, guint line)
{
    const char *file = step->defined.file != NULL ? step->defined.file : UNKNOWN_FILE;
    const char *name = step->name + strspn(step->name, " ");
    return (Position){g_string_chunk_insert_const(self->texts, file),
                      g_string_chunk_insert_const(self->texts, name[0] != '\0' ? name : "_"),
                      swoop_address_is_real(address) ? address : 0, line};
}

static gboolean same_function(const Position *a, const Position *b)
{
    return a->file == b->file && a->name == b->name;
}

/* Under recursion, a call counts once for each sample. */
static void add_call(Writer *self, GArray *calls, Cost call)
{
    SWOOP_FOR_ARRAY (const Cost, earlier, calls)
        if (same_function(&earlier->at, &call.at) && same_function(&earlier->callee, &call.callee))
            return;
    g_array_append_val(calls, call);
    add_cost(self, call);
}

static void add_site(Writer *self, const SwoopSite *site)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(SwoopCallStep));
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Cost));
    swoop_site_call_path(site, steps);
    Position at = {NULL};
    SWOOP_FOR_ARRAY (const SwoopCallStep, step, steps) {
        if (step->kind == SWOOP_CALL_STEP_INLINED)
            continue;
        if (at.name != NULL) {
            at.address = MAX(at.address & ~(guint64)1, 2) - 2; /* within the call instruction */
            guint64 start = step->function != NULL ? step->function->address : 0;
            add_call(self, calls,
                     (Cost){at, position_of(self, step, start, step->defined.line), site->rounded});
        }
        at = position_of(self, step, step->address,
                         step->at.file == step->defined.file ? step->at.line : 0);
    }
    add_cost(self, (Cost){at, .samples = site->rounded});
}

/* Always with a number in front, or a name that begins with one would be taken for it. */
static void write_name(Writer *self, const char *key, GHashTable *ids, const char *text)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, text));
    if (id != 0) {
        swoop_sink_printf(self->out, "%s=(%u)\n", key, id);
        return;
    }
    id = g_hash_table_size(ids) + 1;
    g_hash_table_insert(ids, (gpointer)text, GUINT_TO_POINTER(id));
    swoop_sink_printf(self->out, "%s=(%u) %s\n", key, id, text);
}

static void write_cost(Writer *self, const Cost *cost, const Cost *previous)
{
    if (previous == NULL || !same_function(&cost->at, &previous->at)) {
        swoop_sink_print(self->out, "\n");
        write_name(self, "fl", self->file_ids, cost->at.file);
        write_name(self, "fn", self->name_ids, cost->at.name);
    }
    if (cost->callee.name != NULL) {
        write_name(self, "cfi", self->file_ids, cost->callee.file);
        write_name(self, "cfn", self->name_ids, cost->callee.name);
        /* Calls were not counted, but with none a reader books the cost as the caller's own. */
        swoop_sink_printf(self->out, "calls=1 0x%" G_GINT64_MODIFIER "x %u\n", cost->callee.address,
                          cost->callee.line);
    }
    swoop_sink_printf(self->out, "0x%" G_GINT64_MODIFIER "x %u %" G_GUINT64_FORMAT "\n",
                      cost->at.address, cost->at.line, cost->samples);
}

gboolean swoop_callgrind_write(const SwoopExport *job, GError **error)
{
    const SwoopProfile *profile = job->profile;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GTree) costs = g_tree_new_full(compare_costs, NULL, g_free, NULL);
    g_autoptr(GHashTable) file_ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) name_ids = g_hash_table_new(NULL, NULL);
    Writer self = {job->out, texts, costs, file_ids, name_ids};
    for (guint i = 0; i < profile->sites->len && swoop_sink_is_open(job->out); i++)
        add_site(&self, &g_array_index(profile->sites, SwoopSite, i));
    if (swoop_export_sleep(profile) > 0)
        add_cost(&self, (Cost){position_of(&self, &(SwoopCallStep){.name = SWOOP_SLEEP_NAME}, 0, 0),
                               .samples = swoop_export_sleep(profile)});

    g_autofree char *image = swoop_export_image(profile);
    swoop_sink_printf(job->out,
                      "# callgrind format\nversion: 1\ncreator: swoop " SWOOP_VERSION "\ncmd: %s\n"
                      "positions: instr line\nevents: Samples\nsummary: %" G_GUINT64_FORMAT
                      "\n\nob=(1) %s\n",
                      job->title, swoop_export_whole(profile), image);
    const Cost *previous = NULL;
    for (GTreeNode *node = g_tree_node_first(costs); node != NULL; node = g_tree_node_next(node)) {
        write_cost(&self, g_tree_node_value(node), previous);
        previous = g_tree_node_value(node);
    }
    return TRUE;
}
