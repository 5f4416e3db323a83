#include "elf/dwarf/helper/dwarf-variables.h"

#include "elf/dwarf/helper/dwarf-types.h"
#include "elf/object/build-path.h"

#define MAX_NESTING 128

/* A variable, or something whose name goes before a variable's. A definition takes its name from a
 * declaration, which link-time optimisation puts in a later unit, so names are made at the end. */
typedef struct {
    Dwarf_Off offset;
    Dwarf_Off origin; /* or 0 */
    const char *name, *unit;
    guint parent; /* SWOOP_NO_INDEX at the top of a unit */
    gboolean is_variable;
    gboolean is_superseded; /* by an entry that refers to it and has a location */
    SwoopStorage storage;
    guint64 address, base;
} Node;

typedef struct {
    SwoopDwarfFile *file;
    GArray *nodes; /* by offset */
    const char *unit;
} Walk;

static gboolean take_address(Walk *walk, Dwarf_Die die, const guint8 **at, const guint8 *end,
                             guint64 *address)
{
    guint size = walk->file->wide ? 8 : 4;
    guint8 operation = *(*at)++;
    if (operation == DW_OP_addr && end - *at >= size) {
        *address = swoop_read_number(*at, size, walk->file->big_endian);
        *at += size;
        return TRUE;
    }
    Dwarf_Addr indexed;
    if (operation != DW_OP_addrx ||
        dwarf_debug_addr_index_to_addr(die, swoop_dwarf_take_uleb(at, end), &indexed, NULL) !=
            DW_DLV_OK)
        return FALSE;
    *address = indexed;
    return TRUE;
}

static SwoopStorage read_storage(Walk *walk, Dwarf_Die die, gboolean in_function, Node *node)
{
    if (swoop_dwarf_has(die, DW_AT_declaration))
        return swoop_dwarf_has(die, DW_AT_const_value) ? SWOOP_STORAGE_NONE
                                                       : SWOOP_STORAGE_DECLARED;
    g_autoptr(GBytes) expression = swoop_dwarf_expression(walk->file, die, DW_AT_location);
    gsize size = 0;
    const guint8 *at = expression != NULL ? g_bytes_get_data(expression, &size) : NULL;
    if (size == 0)
        return in_function ? SWOOP_STORAGE_LOCAL : SWOOP_STORAGE_NONE;

    const guint8 *end = at + size;
    if (take_address(walk, die, &at, end, &node->base)) {
        node->address = node->base;
        /* Clang merges variables into groups, to reach them from one register. */
        if (at < end && *at == DW_OP_plus_uconst) {
            at++;
            node->address += swoop_dwarf_take_uleb(&at, end);
        }
        if (at == end && swoop_dwarf_tag(die) == DW_TAG_variable)
            return SWOOP_STORAGE_STATIC;
    } else if (!in_function &&
               (end[-1] == DW_OP_form_tls_address || end[-1] == DW_OP_GNU_push_tls_address)) {
        return SWOOP_STORAGE_THREAD;
    }
    return in_function ? SWOOP_STORAGE_LOCAL : SWOOP_STORAGE_REWORKED;
}

static guint add_node(Walk *walk, Dwarf_Die die, guint parent)
{
    Node node = {.name = swoop_dwarf_name(die), .unit = walk->unit, .parent = parent};
    dwarf_dieoffset(die, &node.offset, NULL);
    if (!swoop_dwarf_reference(die, DW_AT_specification, &node.origin))
        swoop_dwarf_reference(die, DW_AT_abstract_origin, &node.origin);
    g_array_append_val(walk->nodes, node);
    return walk->nodes->len - 1;
}

static void add_variable(Walk *walk, Dwarf_Die die, guint parent, gboolean in_function)
{
    guint index = add_node(walk, die, parent);
    Node *node = &g_array_index(walk->nodes, Node, index);
    node->is_variable = TRUE;
    node->storage = read_storage(walk, die, in_function, node);
    if (in_function && node->storage == SWOOP_STORAGE_DECLARED)
        node->parent = SWOOP_NO_INDEX;
}

static void visit_children(Walk *walk, Dwarf_Die scope, guint parent, gboolean in_function,
                           guint depth)
{
    if (depth > MAX_NESTING)
        return;
    for (Dwarf_Die die = swoop_dwarf_first_child(scope); die != NULL;
         die = swoop_dwarf_next_sibling(walk->file, die)) {
        Dwarf_Half tag = swoop_dwarf_tag(die);
        /* Before DWARF 5, a class's static is declared as a member. */
        if (tag == DW_TAG_variable || (tag == DW_TAG_formal_parameter && in_function) ||
            (tag == DW_TAG_member && swoop_dwarf_has(die, DW_AT_declaration))) {
            add_variable(walk, die, parent, in_function);
        } else if (tag == DW_TAG_lexical_block) {
            visit_children(walk, die, parent, in_function, depth + 1);
        } else if (tag == DW_TAG_namespace || swoop_dwarf_is_struct(tag)) {
            visit_children(walk, die, add_node(walk, die, parent), FALSE, depth + 1);
        } else if (tag == DW_TAG_subprogram) {
            guint index = add_node(walk, die, parent);
            if (!swoop_dwarf_has(die, DW_AT_declaration))
                visit_children(walk, die, index, TRUE, depth + 1);
        }
    }
}

SWOOP_DEFINE_ORDER(by_offset, Node, offset)

/* The declaration that names it, which may be itself. */
static Node *original(const GArray *nodes, Node *node)
{
    for (guint depth = 0; node->origin != 0 && depth < SWOOP_DWARF_MAX_DEPTH; depth++) {
        Node *origin =
            bsearch(&(Node){node->origin}, nodes->data, nodes->len, sizeof(Node), by_offset);
        if (origin == NULL)
            break;
        node = origin;
    }
    return node;
}

static char *qualified_name(const GArray *nodes, const Node *variable)
{
    GString *name = g_string_new(variable->name);
    const Node *node = variable;
    for (guint depth = 0; node->parent != SWOOP_NO_INDEX && depth < MAX_NESTING; depth++) {
        node = original(nodes, &g_array_index(nodes, Node, node->parent));
        if (node->name != NULL)
            g_string_prepend(g_string_prepend(name, "::"), node->name);
    }
    return g_string_free(name, FALSE);
}

static void list_variable(Walk *walk, Node *node, GHashTable *listed, GArray *variables)
{
    const Node *named = original(walk->nodes, node);
    gboolean is_static = node->storage == SWOOP_STORAGE_STATIC;
    if (named->name == NULL || (!is_static && named->is_superseded))
        return;
    g_autofree char *name = qualified_name(walk->nodes, named);
    if (!is_static &&
        !g_hash_table_add(
            listed, g_strdup_printf("%u %s %s", node->storage, name,
                                    node->storage == SWOOP_STORAGE_DECLARED ? "" : named->unit)))
        return;
    SwoopVariableFacts variable = {.name = g_steal_pointer(&name),
                                   .unit = g_strdup(named->unit),
                                   .storage = node->storage,
                                   .entry = node->offset,
                                   .address = node->address,
                                   .base = node->base};
    if (is_static || node->storage == SWOOP_STORAGE_DECLARED) {
        SwoopDwarfType type = swoop_dwarf_bare_type(walk->file, node->offset);
        variable.type = swoop_dwarf_type_name(walk->file, type);
        variable.kind = swoop_dwarf_kind_of(walk->file, type);
    }
    g_array_append_val(variables, variable);
}

GArray *swoop_dwarf_list_variables(SwoopDwarfFile *file)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Walk walk = {file, nodes};
    SWOOP_FOR_ARRAY (const SwoopDwarfUnit, unit, file->units) {
        gboolean is_empty = !unit->has_code || unit->root == unit->end;
        g_auto(Dwarf_Die) root = is_empty ? NULL : swoop_dwarf_file_entry(file, unit->root);
        if (root == NULL)
            continue;
        char *build_dir = NULL;
        swoop_dwarf_text(root, DW_AT_comp_dir, &build_dir);
        g_ptr_array_add(paths, swoop_text_path(build_dir, NULL, swoop_dwarf_name(root)));
        walk.unit = paths->pdata[paths->len - 1];
        visit_children(&walk, root, SWOOP_NO_INDEX, FALSE, 0);
    }

    SWOOP_FOR_ARRAY (Node, node, nodes)
        if (node->is_variable && node->storage == SWOOP_STORAGE_STATIC)
            original(nodes, node)->is_superseded = TRUE;
    GArray *variables = swoop_variable_facts_new();
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SWOOP_FOR_ARRAY (Node, node, nodes)
        if (node->is_variable)
            list_variable(&walk, node, listed, variables);
    return variables;
}
