#include "import/plain/pc-columns.h"

#include <string.h>

/* Without a heading, a column that rises is taken for counts unless it has this many rows. */
#define ROWS_TO_RISE 8
#define ROWS_TO_BE_NUMBERED 32

/* So many different addresses are unlikely all to lack the digits A to F. */
#define ADDRESSES_WITHOUT_LETTERS 24

typedef enum {
    ROLE_UNKNOWN,
    ROLE_ASIDE, /* says nothing of how much a row weighs */
    ROLE_TIME,  /* or a row's number */
    ROLE_COUNT,
    ROLE_PC,
    ROLE_ADDRESS,
} Role;

/* The first row with a word of the heading counts, so that "tick count" is a time. */
static const struct {
    Role role;
    const char *words;
} vocabulary[] = {
    {ROLE_UNKNOWN, " percent pct share cycle cycles "},
    {ROLE_TIME, " time timestamp ts t ms us ns tick ticks cyccnt index idx i seq no id row "},
    {ROLE_COUNT, " count counts cnt samples hits occurrences frequency freq weight "},
    {ROLE_ASIDE, " lr sp psr xpsr return caller thread task core cpu irq isr exception line "},
    {ROLE_PC, " pc pcsr ip program "},
    {ROLE_ADDRESS, " address addresses addr "},
    {ROLE_TIME, " sample "},
};

typedef struct {
    const char *heading; /* or NULL */
    Role role;
    guint addresses, surely_hex, in_elf, full_width, padded;
    guint numbers, rises, falls, steps_of_one;
    double last;
} Column;

typedef struct {
    Column columns[SWOOP_PC_ROW_MAX_FIELDS];
    guint width; /* of the widest row */
    guint rows;
    guint like_uniq; /* rows that are laid out as `uniq -c` does */
} Table;

static Role role_of(const char *heading)
{
    g_autofree char *lower = g_ascii_strdown(heading, -1);
    g_auto(GStrv) words = g_strsplit(g_strcanon(lower, G_CSET_a_2_z, ' '), " ", -1);
    for (gsize i = 0; i < G_N_ELEMENTS(vocabulary) && strchr(heading, '%') == NULL; i++) {
        for (char **word = words; *word != NULL; word++) {
            g_autofree char *spaced = g_strconcat(" ", *word, " ", NULL);
            if (strstr(vocabulary[i].words, spaced) != NULL)
                return vocabulary[i].role;
        }
    }
    return ROLE_UNKNOWN;
}

guint swoop_pc_columns_split_headings(SwoopPcRow *headings, const char *line)
{
    line += g_str_has_prefix(line, "# ") ? 2 : 0;
    const char *separator = ";\t, ";
    while (separator[1] != '\0' && strchr(line, *separator) == NULL)
        separator++;
    swoop_pc_row_split(headings, line, *separator);

    guint found = SWOOP_NO_COLUMN;
    for (guint i = 0; i < headings->count; i++) {
        Role role = role_of(headings->fields[i]);
        if (role == ROLE_PC)
            return i;
        found = role == ROLE_ADDRESS ? MIN(found, i) : found;
    }
    return found;
}

void swoop_pc_columns_split_row(const SwoopPcColumns *self, const SwoopLine *line, SwoopPcRow *row)
{
    swoop_pc_row_split(row, line->text, self->separator);
    if (row->count < self->width && self->separator != '\0' && line->text != line->whole)
        swoop_pc_row_split(row, line->whole, self->separator);
}

static void add_field(Column *self, const char *field, const SwoopProgram *program)
{
    SwoopAddressField address;
    double number;
    if (swoop_field_address(field, &address)) {
        self->addresses++;
        self->surely_hex += address.surely_hex;
        self->in_elf += swoop_program_function_at(program, address.value) != NULL;
        self->full_width += address.digits >= 8;
        self->padded += field[0] == '0';
    }
    if (!swoop_field_number(field, &number))
        return;
    if (self->numbers++ > 0) {
        self->rises += number > self->last;
        self->falls += number < self->last;
        self->steps_of_one += number == self->last + 1;
    }
    self->last = number;
}

static Table survey(const SwoopPcColumns *columns, const SwoopLine *rows, guint count,
                    const SwoopProgram *program)
{
    Table table = {.rows = count};
    g_auto(SwoopPcRow) row = {0};
    for (guint n = 0; n < count; n++) {
        swoop_pc_columns_split_row(columns, &rows[n], &row);
        table.width = MAX(table.width, row.count);
        table.like_uniq += rows[n].whole[0] == ' ' && row.count == 2 && row.separator == ' ' &&
                           strstr(rows[n].text, "  ") == NULL;
        for (guint i = 0; i < row.count; i++)
            add_field(&table.columns[i], row.fields[i], program);
    }
    return table;
}

static guint count_distinct(const SwoopPcColumns *columns, const SwoopLine *rows, guint count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(SwoopPcRow) row = {0};
    for (guint n = 0; n < count; n++) {
        swoop_pc_columns_split_row(columns, &rows[n], &row);
        g_hash_table_add(seen, g_strdup(swoop_pc_row_field(&row, columns->address)));
    }
    return g_hash_table_size(seen);
}

/* Which of the first two columns holds the addresses. */
static guint address_by_shape(const Table *table)
{
    const Column *first = &table->columns[0], *second = &table->columns[1];
    if (2 * second->addresses <= table->rows || 2 * first->numbers <= table->rows)
        return 0;
    if (2 * first->addresses <= table->rows || second->surely_hex + second->padded > 0)
        return 1;
    if (first->surely_hex + first->padded > 0)
        return 0;
    if (first->in_elf != second->in_elf)
        return second->in_elf > first->in_elf;
    return table->like_uniq == table->rows ||
           (second->full_width == table->rows && first->full_width == 0);
}

/* Whether the column holds the rows' times or numbers. A table of counts that is sorted by them
 * rises too, but has each address once. */
static gboolean is_serial(const Column *self, gboolean repeats)
{
    guint steps = self->numbers - 1;
    if (self->role == ROLE_TIME)
        return self->falls == 0 || (repeats && self->falls * ROWS_TO_RISE <= self->rises);
    if (self->falls > 0 || 2 * self->rises <= steps)
        return FALSE;
    if (self->heading != NULL)
        return repeats || self->steps_of_one == steps;
    return (repeats && self->numbers >= ROWS_TO_RISE) ||
           (self->steps_of_one == steps && self->numbers >= ROWS_TO_BE_NUMBERED &&
            self->last <= self->numbers);
}

static char *find_count_by_headings(SwoopPcColumns *self, const Table *table, gboolean repeats)
{
    for (self->count = 0; self->count < self->width; self->count++)
        if (table->columns[self->count].role == ROLE_COUNT)
            return NULL;
    self->count = SWOOP_NO_COLUMN;
    for (guint i = 0; i < self->width; i++) {
        const Column *column = &table->columns[i];
        if (i == self->address || column->role == ROLE_ASIDE ||
            2 * column->numbers <= table->rows || is_serial(column, repeats))
            continue;
        if (repeats || g_ascii_strcasecmp(column->heading, "n") != 0)
            return g_strdup_printf(
                "The column “%.40s” is not plainly a count of samples, nor a time or a number of "
                "the row. Head it “count” if it counts samples, and otherwise take it out.",
                column->heading);
        self->count = i;
    }
    return NULL;
}

static char *doubt_addresses(const Column *column, guint distinct, const SwoopProgram *program)
{
    if (column->addresses == 0 || column->surely_hex + column->padded > 0)
        return NULL;
    if (distinct >= ADDRESSES_WITHOUT_LETTERS && column->in_elf < column->addresses)
        return g_strdup("Its numbers look decimal. Write addresses in hex, with 0x.");
    return column->in_elf == 0 && swoop_program_image_count(program) > 0
               ? g_strdup("None of its numbers is an address in the ELF, so they may be anything. "
                          "If they are addresses, write them in hex with 0x.")
               : NULL;
}

/* Words with spaces between them may be a title, so they must fit the rows. */
static gboolean fit(const SwoopPcRow *headings, guint address, const Table *table)
{
    if (headings->separator != ' ')
        return table->width > 1;
    gboolean elsewhere = FALSE;
    for (guint i = 0; i < table->width; i++)
        elsewhere |= table->columns[i].in_elf > 0;
    return headings->count == table->width &&
           (address == SWOOP_NO_COLUMN || table->columns[address].in_elf > 0 ||
            (!elsewhere && table->columns[address].addresses == table->rows));
}

char *swoop_pc_columns_find(SwoopPcColumns *self, const char *headings, const SwoopLine *rows,
                            guint count, const SwoopProgram *program)
{
    g_auto(SwoopPcRow) names = {0};
    guint named = swoop_pc_columns_split_headings(&names, headings != NULL ? headings : "");
    *self = (SwoopPcColumns){names.separator != ' ' ? names.separator : '\0', names.count};
    Table table = survey(self, rows, count, program);
    gboolean headed =
        names.count > 1 && fit(&names, named, &table) &&
        (named != SWOOP_NO_COLUMN || (names.count == table.width && names.separator != ' '));
    if (!headed) {
        *self = (SwoopPcColumns){0};
        table = survey(self, rows, count, program);
    }
    for (guint i = 0; i < self->width; i++) {
        table.columns[i].heading = names.fields[i];
        table.columns[i].role = role_of(names.fields[i]);
    }

    self->address = headed && named != SWOOP_NO_COLUMN ? named : address_by_shape(&table);
    guint distinct = count_distinct(self, rows, count);
    char *doubt = doubt_addresses(&table.columns[self->address], distinct, program);
    if (doubt != NULL || headed)
        return doubt != NULL ? doubt : find_count_by_headings(self, &table, distinct < count);
    const Column *other = &table.columns[1 - self->address];
    self->count = other->numbers == count && count > 0 && is_serial(other, distinct < count)
                      ? SWOOP_NO_COLUMN
                      : 1 - self->address;
    return NULL;
}
