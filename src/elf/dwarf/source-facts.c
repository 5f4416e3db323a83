#include "elf/dwarf/source-facts.h"

#include "elf/image/image-private.h"

SwoopSourceFacts swoop_program_source_facts(SwoopProgram *self, const char *path)
{
    SwoopSourceFacts facts = {g_array_new(FALSE, FALSE, sizeof(SwoopMd5)),
                              g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < swoop_program_image_count(self); i++) {
        const SwoopImage *image = swoop_program_image(self, i, NULL);
        if (image->debug_info != NULL)
            swoop_debug_info_describe_source(image->debug_info, path, &facts);
    }
    return facts;
}

void swoop_source_facts_clear(SwoopSourceFacts *self)
{
    g_clear_pointer(&self->checksums, g_array_unref);
    g_clear_pointer(&self->code_lines, g_hash_table_unref);
    g_clear_pointer(&self->definitions, g_hash_table_unref);
}
