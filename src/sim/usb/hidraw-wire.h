/* What the preload and swoop-sim say to each other about the hidraw node: one SOCK_SEQPACKET
 * connection for each open. The simulator first sends an int, 0 or an errno value. Every later
 * packet is what one write() or read() of the real node would carry. */
#pragma once

#define SIM_HIDRAW_SOCKET_VARIABLE "SWOOP_SIM_HIDRAW_SOCKET"
#define SIM_HIDRAW_NODE "/dev/hidraw0"

/* A vendor page with unnumbered input and output reports of 64 bytes. */
#define SIM_HID_REPORT_DESCRIPTOR                                                                  \
    "\x06\x00\xFF\x09\x01\xA1\x01\x15\x00\x26\xFF\x00\x75\x08\x95\x40\x09\x01\x81\x02\x95\x40"     \
    "\x09\x01\x91\x02\xC0"
#define SIM_HID_REPORT_DESCRIPTOR_SIZE (sizeof SIM_HID_REPORT_DESCRIPTOR - 1)
