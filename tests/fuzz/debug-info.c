/* Symbols' names, and what the DWARF reader's process may answer once damage has confused it. */
#include <sys/socket.h>

#include "elf/dwarf/unit.h"
#include "elf/image/image-private.h"
#include "elf/object/names.h"
#include "fuzz/fuzz.h"

#define MOST_ITEMS 200

static void run_symbol(const FuzzTarget *self, FuzzInput input)
{
    g_autofree char *symbol = fuzz_text(input);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    SwoopName name = swoop_name_from_symbol(symbol, strings);
    g_assert_true(g_utf8_validate(name.whole, -1, NULL));
    g_assert_true(g_utf8_validate(name.brief, -1, NULL));
}

static void seed_symbol(const FuzzTarget *self, GPtrArray *seeds)
{
    FUZZ_ADD_TEXT(seeds, "__filter.constprop.0_veneer");
    FUZZ_ADD_TEXT(seeds, "_ZNK12_GLOBAL__N_13FirILi4EErsIiEEvRKS1_PFT_S4_E");
    FUZZ_ADD_TEXT(seeds, "_ZZN3app3runB5cxx11EvENKUlDpT_E_clIJifEEEDaS1_");
    FUZZ_ADD_TEXT(seeds, "_ZN40_$LT$a..B$u20$as$u20$core..fmt..Wri$GT$3put17h0123456789abcdefE");
    FUZZ_ADD_TEXT(seeds, "_RINvNtC3std3mem8align_ofFG_UKCRL0_hEuEB4_");
    FUZZ_ADD_TEXT(seeds, "_RNvXs_NtC3app3firINtB4_3FirKj4_ENtNtC4core3fmt5Writeu8gdel_5qa");
}

const FuzzTarget fuzz_symbol = {"symbol", run_symbol, seed_symbol, 2000};

static guint64 take_address(FuzzInput *input)
{
    guint step = fuzz_number(input, 1);
    return step >= 0xF0 ? (guint64)fuzz_edge(input) : 0x08000100 + 2 * step;
}

/* Mostly an index below `length`. */
static guint32 take_index(FuzzInput *input, guint length)
{
    guint choice = fuzz_number(input, 1);
    return choice == 0xFF ? (guint32)fuzz_edge(input) : choice % (length + 1) - 1;
}

static SwoopFileLine take_place(FuzzInput *input, const SwoopUnitData *data)
{
    guint32 file = take_index(input, data->files->len);
    return (SwoopFileLine){file, (guint32)fuzz_edge(input)};
}

static void add_item(SwoopUnitData *data, FuzzInput *input)
{
    guint kind = fuzz_number(input, 1) % 5;
    guint64 start = take_address(input), end = take_address(input);
    guint32 text = data->text->len;
    if (kind <= 1) {
        FuzzInput name = fuzz_part(input, fuzz_number(input, 1) % 4 + 1);
        g_array_append_vals(data->text, "_Z1f", 4 - name.size % 4);
        g_array_append_vals(data->text, name.bytes, name.size);
    }
    if (kind == 0) {
        g_array_append_val(data->files, text);
    } else if (kind == 1) {
        SwoopScope scope = {take_index(input, data->scopes->len), text};
        scope.defined = scope.called = take_place(input, data);
        g_array_append_vals(data->ranges, &(SwoopAddressRange){start, end, data->scopes->len}, 1);
        g_array_append_val(data->scopes, scope);
    } else if (kind <= 3) {
        g_array_append_vals(data->rows, &(SwoopLineRow){start, take_place(input, data)}, 1);
    } else {
        guint32 first = take_index(input, data->rows->len) + 1;
        g_array_append_vals(data->sequences,
                            &(SwoopSequence){start, end, first, data->rows->len - first}, 1);
    }
}

static void run_unit(const FuzzTarget *self, FuzzInput input)
{
    g_autoptr(SwoopUnitData) sent = swoop_unit_data_new();
    for (guint i = 0; i < MOST_ITEMS && input.size > 0; i++)
        add_item(sent, &input);
    int ends[2];
    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    g_assert_true(swoop_helper_send_unit(ends[0], sent));
    SwoopUnitData *data = swoop_helper_receive_unit(ends[1]);
    close(ends[0]);
    close(ends[1]);
    if (data == NULL)
        return;

    gint64 offset;
    const SwoopImage *image = swoop_program_image(fuzz_program(), 0, &offset);
    SwoopUnit *unit = swoop_unit_new(data, image->object, image->function_map);
    for (guint64 address = 0x08000100; address < 0x08000300; address += 14) {
        SwoopFrame frames[SWOOP_MAX_INLINE_DEPTH];
        guint count = 0;
        swoop_unit_frames(unit, address, frames, &count);
        g_assert_cmpuint(count, <=, SWOOP_MAX_INLINE_DEPTH);
    }
    swoop_unit_free(unit);
}

const FuzzTarget fuzz_dwarf_unit = {"dwarf-unit", run_unit, fuzz_seed_edits, 500};
