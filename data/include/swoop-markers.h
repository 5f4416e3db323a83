/* swoop-markers.h: named regions and values for Swoop, over a Cortex-M's ITM.
 *
 *     SWOOP_BEGIN("control");
 *     SWOOP_VALUE_F32("error", target - speed);
 *     SWOOP_END("control");
 *
 * A name is a string literal, in which a percent sign is written twice. It stays in the ELF and
 * takes no flash. No macro waits, with or without a probe. Before including this, you may define:
 *
 *     SWOOP_MARKER_PORT   the stimulus port, from 0 to 31, which nothing else may write to
 *     SWOOP_NO_MARKERS    to compile the macros to nothing; values are then not evaluated
 *
 * They are also nothing on a core without an ITM, and with compilers other than GCC and Clang.
 *
 * SPDX-License-Identifier: 0BSD
 *
 * Permission to use, copy, modify, and/or distribute this software for any purpose with or without
 * fee is hereby granted.
 *
 * THE SOFTWARE IS PROVIDED "AS IS" AND THE AUTHOR DISCLAIMS ALL WARRANTIES WITH REGARD TO THIS
 * SOFTWARE INCLUDING ALL IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS. IN NO EVENT SHALL THE
 * AUTHOR BE LIABLE FOR ANY SPECIAL, DIRECT, INDIRECT, OR CONSEQUENTIAL DAMAGES OR ANY DAMAGES
 * WHATSOEVER RESULTING FROM LOSS OF USE, DATA OR PROFITS, WHETHER IN AN ACTION OF CONTRACT,
 * NEGLIGENCE OR OTHER TORTIOUS ACTION, ARISING OUT OF OR IN CONNECTION WITH THE USE OR PERFORMANCE
 * OF THIS SOFTWARE.
 */
#ifndef SWOOP_MARKERS_H
#define SWOOP_MARKERS_H

#ifndef SWOOP_MARKER_PORT
#define SWOOP_MARKER_PORT 29
#endif

#if SWOOP_MARKER_PORT < 0 || SWOOP_MARKER_PORT > 31
#error "SWOOP_MARKER_PORT must be from 0 to 31"
#endif

/* Some other compilers define __GNUC__ without having its inline assembly. */
#if !defined(SWOOP_NO_MARKERS) && defined(__GNUC__) && !defined(__CC_ARM) &&                       \
    !defined(__ICCARM__) && !defined(__TI_ARM__) &&                                                \
    (defined(__ARM_ARCH_7M__) || defined(__ARM_ARCH_7EM__) || defined(__ARM_ARCH_8M_MAIN__) ||     \
     defined(__ARM_ARCH_8_1M_MAIN__))

#define SWOOP_BEGIN(name) SWOOP_MARK_("B-", name)
#define SWOOP_END(name) SWOOP_MARK_("E-", name)
#define SWOOP_VALUE_I32(name, value) SWOOP_SEND_("Vi", name, SWOOP_CAST_(int, value))
#define SWOOP_VALUE_U32(name, value) SWOOP_SEND_("Vu", name, SWOOP_CAST_(unsigned, value))
#define SWOOP_VALUE_F32(name, value) SWOOP_SEND_("Vf", name, SWOOP_CAST_(float, value))

#ifdef __cplusplus
#define SWOOP_CAST_(type, value) static_cast<type>(value)
#else
#define SWOOP_CAST_(type, value) ((type)(value))
#endif

/* GCC would count the directives as instructions, and stop inlining the function around them. */
#if __GNUC__ >= 9 && !defined(__clang__)
#define SWOOP_ASM_ __asm__ __volatile__ __inline__
#else
#define SWOOP_ASM_ __asm__ __volatile__
#endif

#define SWOOP_QUOTE_(text) #text
#define SWOOP_ITM_ 0xE0000000u

/* clang-format off */

/* A record is a string: the kind, the type, 64 plus the port, and the name. Its section is not
 * loaded, so the record's address is its offset there, which serves as its id. */
#define SWOOP_LOAD_ID_(kind, name)                                                                 \
    ".pushsection .swoop_markers, \"\", %%progbits\n"                                              \
    ".Lswoop_marker%=:\n\t"                                                                        \
    ".ascii \"" kind "\"\n\t"                                                                      \
    ".byte 64 + %c[port]\n\t"                                                                      \
    ".ascii " SWOOP_QUOTE_(name) "\n\t"                                                            \
    ".byte 0\n\t"                                                                                  \
    ".popsection\n\t"                                                                              \
    "movw %[id], #:lower16:.Lswoop_marker%=\n\t"

#define SWOOP_MARK_(kind, name)                                                                    \
    do {                                                                                           \
        unsigned swoop_id_;                                                                        \
        SWOOP_ASM_(SWOOP_LOAD_ID_(kind, name)                                                      \
                   "strh %[id], [%[itm], #4 * %c[port]]"                                           \
                   : [id] "=&r"(swoop_id_)                                                         \
                   : [itm] "r"(SWOOP_ITM_), [port] "n"(SWOOP_MARKER_PORT)                          \
                   : "memory");                                                                    \
    } while (0)

/* No interrupt's marker may come between the id and its value. */
#define SWOOP_SEND_(kind, name, value)                                                             \
    do {                                                                                           \
        unsigned swoop_id_, swoop_mask_;                                                           \
        SWOOP_ASM_(SWOOP_LOAD_ID_(kind, name)                                                      \
                   "mrs %[mask], primask\n\t"                                                      \
                   "cpsid i\n\t"                                                                   \
                   "strh %[id], [%[itm], #4 * %c[port]]\n\t"                                       \
                   "str %[bits], [%[itm], #4 * %c[port]]\n\t"                                      \
                   "msr primask, %[mask]"                                                          \
                   : [id] "=&r"(swoop_id_), [mask] "=&r"(swoop_mask_)                              \
                   : [itm] "r"(SWOOP_ITM_), [port] "n"(SWOOP_MARKER_PORT), [bits] "r"(value)       \
                   : "memory");                                                                    \
    } while (0)

/* clang-format on */

#else

/* sizeof keeps a variable that only a marker reads from being called unused. */
#define SWOOP_BEGIN(name) ((void)0)
#define SWOOP_END(name) ((void)0)
#define SWOOP_VALUE_I32(name, value) ((void)sizeof((value) > 0))
#define SWOOP_VALUE_U32(name, value) ((void)sizeof((value) > 0))
#define SWOOP_VALUE_F32(name, value) ((void)sizeof((value) > 0))

#endif
#endif
