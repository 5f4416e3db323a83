/* SwoopDevice: the chip behind a probe, with what its cores share.
 *
 * Ownership: borrows the probe, and owns its cores. Threading: belongs to the probe's thread.
 */
#pragma once

#include "probe/probe.h"

typedef struct SwoopChip SwoopChip;
typedef struct SwoopCore SwoopCore;

/* A device starts zeroed, but for the probe. */
typedef struct {
    SwoopProbe *probe; /* the caller's to replace; NULL while it is unplugged */
    guint speed_limit_khz;
    const SwoopChip *chip;     /* NULL if it is not known */
    GPtrArray *cores;          /* in the order in which they were attached */
    const SwoopCore *selected; /* the core whose memory the probe reaches now, or NULL */
    guint32 swo_block;         /* the block that drives the SWO pin, once trace is set up */

    gboolean clocked_in_sleep;   /* the vendor's debug-in-sleep bits are set */
    gboolean unclocked_in_sleep; /* the chip needs those bits, and they are not set */
    gboolean sleep_garbles;      /* sleep garbles reads; see target/chips/garbled-sleep.h */
    gboolean kept_awake;         /* that garbling has been prevented */

    /* The caller's to set. Both say why, and what the user can do; or are NULL. */
    const char *why_unclocked;     /* the debug-in-sleep bits are to be left alone */
    const char *why_flash_is_busy; /* external flash is not to be read */

    /* Work that cannot be put off for as long as swoop_core_wait() takes; or NULL. */
    gboolean (*while_waiting)(gpointer data, gint64 until_us, GError **error);
    gpointer while_waiting_data;

    /* Sampling that goes on between the steps of a set-up, until trace begins to flow; or NULL. */
    gboolean (*between_steps)(gpointer data, GError **error);
    gpointer between_steps_data;
} SwoopDevice;

/* Adds the chip's core of this index, counted from 0. Connects and identifies, writing nothing to
 * the chip. Attach every core before preparing any. */
SwoopCore *swoop_device_attach(SwoopDevice *self, guint index, GError **error);

/* Finds the cores again after the link was lost. Their undo logs are kept. */
gboolean swoop_device_reattach(SwoopDevice *self, GError **error);

/* Lowers the SWD clock of the next reattachment. */
void swoop_device_slow_down(SwoopDevice *self);

/* Undoes every change, those of swoop_core_prepare() and a sample's halt included. The first core
 * comes last, since its log holds the bits that the cores share: prepare them in their order. */
gboolean swoop_device_restore(SwoopDevice *self, GError **error);

/* Frees the cores. Does not undo: call swoop_device_restore() first. */
void swoop_device_clear(SwoopDevice *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwoopDevice, swoop_device_clear)
