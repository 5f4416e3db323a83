/* What the preload and swoop-sim say to each other: one SOCK_SEQPACKET connection for each open of
 * the device node, and one message, with any payload behind it, for each packet. */
#pragma once

#include <stdint.h>

#define SIM_USBFS_SOCKET_VARIABLE "SWOOP_SIM_SOCKET"
#define SIM_USBFS_NODE "/dev/bus/usb/001/002"
#define SIM_USBFS_SECOND_NODE "/dev/bus/usb/001/003" /* after a replug */
#define SIM_USBFS_MAX_PAYLOAD 65536

typedef enum {
    /* The simulator speaks first: OPENED, with an eventfd attached unless it is a refusal. It
     * empties that eventfd after each later message, which makes it writable. */
    SIM_USBFS_OPENED,
    SIM_USBFS_CLAIM,   /* answered by RESULT */
    SIM_USBFS_RELEASE, /* answered by RESULT */
    SIM_USBFS_RESULT,
    SIM_USBFS_SUBMIT,  /* carries OUT data or a setup packet; answered by COMPLETE */
    SIM_USBFS_DISCARD, /* makes a transfer that is still pending complete at once */
    SIM_USBFS_COMPLETE,
} SimUsbfsKind;

typedef struct {
    uint32_t kind;
    int32_t error; /* an errno value, or 0 */
    uint64_t id;
    uint32_t endpoint; /* 0 for a control transfer */
    uint32_t length;   /* wanted, or in COMPLETE, transferred */
} SimUsbfsMessage;
