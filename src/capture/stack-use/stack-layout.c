#include "capture/stack-use/stack-layout.h"

#include <string.h>

#include "elf/image/data.h"

#define MOST_BLOCK_BYTES 4096

typedef struct {
    SwoopProgram *program;
    guint core;
    char *block; /* the start of a member's path */
    SwoopStackLayout *layout;
} Finder;

gboolean swoop_find_linker_symbol(const SwoopProgram *program, const char *name, guint32 *value)
{
    guint64 found;
    if (name == NULL || (!swoop_program_find_symbol(program, name, &found, NULL) &&
                         !swoop_program_find_constant(program, name, &found)))
        return FALSE;
    *value = found;
    return TRUE;
}

static char **split_choices(const Finder *self, const char *paths)
{
    g_autoptr(GString) text = g_string_new(paths);
    g_autofree char *number = g_strdup_printf("%u", self->core);
    g_string_replace(text, "#", number, 0);
    return g_strsplit(text->str, "|", -1);
}

static gboolean find_path(const Finder *self, const char *start, const char *paths,
                          SwoopMember *member)
{
    g_auto(GStrv) choices = split_choices(self, paths);
    for (char **choice = choices; *choice != NULL; choice++) {
        g_autofree char *path = g_strconcat(start, *choice, NULL);
        if (swoop_program_find_member(self->program, path, member) &&
            member->hops == (g_str_has_suffix(start, "->") ? 1 : 0))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_number(guint64 place, guint64 size)
{
    return (size == 1 || size == 2 || size == 4) && place % size == 0;
}

static SwoopVariable find_variable(const Finder *self, const char *paths)
{
    SwoopMember member;
    if (!find_path(self, "", paths, &member) ||
        !is_number(member.address + member.offset, member.size))
        return (SwoopVariable){0};
    return (SwoopVariable){member.address + member.offset, member.size};
}

static SwoopKernelField take_field(const Finder *self, SwoopKernelField field)
{
    SwoopStackLayout *layout = self->layout;
    if (field.size == 0 || (guint64)field.offset + field.size > MOST_BLOCK_BYTES)
        return (SwoopKernelField){0};
    layout->first_offset = MIN(layout->first_offset, field.offset & ~3U);
    layout->end_offset = MAX(layout->end_offset, (field.offset + field.size + 3) & ~3U);
    return field;
}

static SwoopKernelField find_field(const Finder *self, const char *paths)
{
    SwoopMember member;
    if (!find_path(self, self->block, paths, &member) || !is_number(member.offset, member.size))
        return (SwoopKernelField){0};
    return take_field(self, (SwoopKernelField){member.offset, member.size});
}

static gboolean find_offset(const Finder *self, const char *paths, guint32 *offset)
{
    SwoopMember member = {0};
    if (paths != NULL && !find_path(self, self->block, paths, &member))
        return FALSE;
    *offset = member.offset;
    return member.offset % 4 == 0 && member.offset < MOST_BLOCK_BYTES;
}

static gboolean find_heads(const Finder *self, const char *path, SwoopThreadList *list)
{
    g_autoptr(GString) first = g_string_new(path);
    const char *each = strstr(path, "[]");
    SwoopMember member;
    list->count = 1;
    if (each != NULL) {
        g_autofree char *array = g_strndup(path, each - path);
        if (!find_path(self, "", array, &member) || member.element_size == 0)
            return FALSE;
        list->stride = member.element_size;
        list->count = member.size / member.element_size;
        g_string_replace(first, "[]", "[0]", 1);
    }
    if (!find_path(self, "", first->str, &member))
        return FALSE;
    list->head = member.address + member.offset;
    return list->count > 0;
}

static gboolean find_array(const Finder *self, const char *path, const SwoopListRow *row,
                           SwoopThreadList *list)
{
    SwoopMember member;
    if (!find_path(self, "", path, &member))
        return FALSE;
    list->head = member.address + member.offset;
    gboolean is_one_pointer =
        row->kind == SWOOP_LIST_POINTERS && member.kind != SWOOP_DATA_ARRAY && row->length == NULL;
    list->stride = is_one_pointer ? 4 : member.element_size;
    if (list->stride == 0)
        return FALSE;
    if (member.kind == SWOOP_DATA_ARRAY || row->length == NULL)
        return (list->count = member.size / list->stride) > 0;
    list->length = find_variable(self, row->length);
    return list->length.size != 0;
}

static void add_list(const Finder *self, const SwoopListRow *row)
{
    gboolean is_linked = row->kind == SWOOP_LIST_CHAIN || row->kind == SWOOP_LIST_RING;
    g_auto(GStrv) choices = split_choices(self, row->head);
    for (char **head = choices; *head != NULL; head++) {
        SwoopThreadList list = {row->kind};
        if ((is_linked ? find_heads(self, *head, &list) : find_array(self, *head, row, &list)) &&
            find_offset(self, row->next, &list.next) && find_offset(self, row->link, &list.link) &&
            list.head % 4 == 0 && list.stride % 4 == 0) {
            self->layout->lists[self->layout->list_count++] = list;
            return;
        }
    }
}

/* A build may lack any one member, so each of those that say most is tried. */
static gboolean find_block(Finder *self, const SwoopStackRow *row)
{
    g_auto(GStrv) choices = split_choices(self, row->block);
    for (char **block = choices; *block != NULL; block++) {
        SwoopMember member;
        if (find_path(self, *block, row->low, &member) ||
            find_path(self, *block, row->saved_sp, &member)) {
            self->block = g_strdup(*block);
            return TRUE;
        }
    }
    return FALSE;
}

static void describe(const Finder *self, const SwoopStackRow *row)
{
    SwoopStackLayout *layout = self->layout;
    layout->row = row;
    for (guint i = 0; i < SWOOP_MOST_THREAD_LISTS && row->lists[i].head != NULL; i++)
        add_list(self, &row->lists[i]);
    layout->lists_all = layout->list_count > 0;
    layout->moves = row->moves || !layout->lists_all;
    if (layout->moves)
        layout->lists[layout->list_count++] =
            (SwoopThreadList){SWOOP_LIST_POINTERS, layout->kernel.current.address, 1, 4};
    layout->count = find_variable(self, row->count);
    layout->fill_variable = find_variable(self, row->fill_variable);

    layout->first_offset = MOST_BLOCK_BYTES;
    for (guint i = 0; i < SWOOP_MOST_BLOCK_TESTS; i++)
        layout->tests[i] = find_field(self, row->tests[i].member);
    layout->owner = find_field(self, row->owner);
    layout->low = find_field(self, row->low);
    layout->size = find_field(self, row->size);
    layout->high = find_field(self, row->high);
    layout->saved_sp = find_field(self, row->saved_sp);
    layout->fill = find_field(self, row->fill_member);
    layout->kernel.thread_name = take_field(self, layout->kernel.thread_name);
    layout->kernel.entry = take_field(self, layout->kernel.entry);

    for (guint i = 0; i < SWOOP_MOST_APART_BLOCKS; i++) {
        SwoopMember apart;
        if (find_path(self, "", row->apart[i].block, &apart))
            layout->apart[i].block = apart.address + apart.offset;
        swoop_find_linker_symbol(self->program, row->apart[i].high, &layout->apart[i].high);
    }
    guint32 unused;
    layout->has_heap_headers = swoop_find_linker_symbol(self->program, row->heap_symbol, &unused);
}

SwoopStackLayout swoop_stack_layout_find(SwoopProgram *program, guint core)
{
    SwoopStackLayout layout = {0};
    Finder finder = {program, core, NULL, &layout};
    if (!swoop_kernel_find(program, NULL, core, &layout.kernel, NULL))
        return layout;
    for (const SwoopStackRow *row = swoop_stack_table; row->kernel != NULL; row++) {
        if (g_strcmp0(row->kernel, layout.kernel.name) == 0 && find_block(&finder, row)) {
            describe(&finder, row);
            break;
        }
    }
    g_free(finder.block);
    return layout;
}
