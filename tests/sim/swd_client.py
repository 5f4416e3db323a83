"""Bare J-Link and CMSIS-DAP clients on swoop-sim's socket, which can break any rule on purpose."""

import struct

from socket_client import Client
from stlink_client import DEMCR, DONE, DWT_CTRL, ITM_LAR, ITM_TCR, PCSAMPLENA, interval_bits

OK, WAIT, FAULT, SILENT, PARITY = 1, 2, 4, 7, 8

# Bit 0 is set for an access port, and bits 3:2 are the address. A read adds bit 1.
DPIDR = ABORT = 0x0
CTRL_STAT, SELECT, RDBUFF, TARGETSEL = 0x4, 0x8, 0xC, 0xC
CSW, TAR, DRW = 0x1, 0x5, 0xD
READ = 2
POWER_UP, ORUNDETECT, STICKYORUN, STICKYERR, WDATAERR = 0x50000000, 1, 2, 0x20, 0x80
WORDS = 0x23000012
KEY = 0xC5ACCE55

LINE_RESET = "FF" * 7 + "00"
JTAG_TO_SWD = "FF" * 7 + "9EE7" + LINE_RESET
JTAG_TO_DORMANT = "FF75777767"
SWD_TO_DORMANT = "FF" * 7 + "BCE3"
DORMANT_TO_SWD = "FF92F30962952D8586E9AFDDE3A20EBC19A0F1FF" + LINE_RESET

# What lies between the ITM and the pin, for 2 Mbaud from a 16 MHz core.
SWO_RECIPES = {
    "stm32f4": {0xE0042004: 0x21, 0xE0040010: 7, 0xE00400F0: 2, 0xE0040304: 0x100},
    "stm32h7": {0x5C001004: 0x700001, 0x5C004FB0: KEY, 0x5C004000: 0x301, 0x5C003FB0: KEY,
                0x5C003010: 3, 0x5C0030F0: 2, 0xE0001FB0: KEY},
    "nrf52": {0x4000055C: 0x10000, 0x50000A00: 0x301, 0xE0040010: 15, 0xE00400F0: 2,
              0xE0040304: 0x100},
}


def parity(value):
    return bin(value).count("1") & 1


def header(request):
    return 0x81 | request << 1 | parity(request) << 5


class Swd(Client):
    """What both probes share, on top of their `get`, `put` and `poll_swo`."""

    def power_up(self, ctrl_stat=POWER_UP, select=0):
        assert self.get(DPIDR)[0] == OK
        for register, value in (ABORT, 0x1E), (SELECT, select), (CTRL_STAT, ctrl_stat):
            assert self.put(register, value) == OK
        assert self.put(CSW, WORDS) == OK

    def write(self, address, value):
        assert (self.put(TAR, address), self.put(DRW, value), self.get(RDBUFF)[0]) == (OK, OK, OK)

    def start_sampling(self, chip="stm32f4", changes=None, interval=16384):
        """By the book, but for `changes`: other values by address, or None to skip."""
        steps = {DEMCR: 1 << 24, **SWO_RECIPES[chip], **(changes or {}), ITM_LAR: KEY,
                 ITM_TCR: 0x1000D, DWT_CTRL: interval_bits(interval)}
        for address, value in steps.items():
            if value is not None:
                self.write(address, value)
        self.write(DWT_CTRL, interval_bits(interval) | PCSAMPLENA)

    def collect(self, size):
        data = bytearray()
        self.wait_until(lambda: data.extend(self.poll_swo()[1]) or len(data) >= size)
        return bytes(data)


class JLink(Swd):
    command_out = 0x02

    def __init__(self, *options, attach=True):
        super().__init__("--probe", "jlink", *options)
        self.command("C701")
        self.command("05A00F", reply=False)
        if attach:
            self.sequence(JTAG_TO_SWD)
            self.power_up(POWER_UP | ORUNDETECT)

    def command(self, code, data=b"", reply=True):
        assert self.send(bytes.fromhex(code) + data) == DONE
        if not reply:
            return None
        status, answer = self.fetch(32768)
        assert status == DONE
        return answer

    def shift(self, count, directions, levels):
        size = (count + 7) // 8
        reply = self.command("CF00", struct.pack("<H", count) + directions.to_bytes(size, "little")
                             + levels.to_bytes(size, "little"))
        assert reply[size:] == b"\0"
        return int.from_bytes(reply[:size], "little")

    def sequence(self, text):
        data = bytes.fromhex(text)
        self.shift(8 * len(data), (1 << 8 * len(data)) - 1, int.from_bytes(data, "little"))

    def batch(self, *transfers, idle=8, flip=0):
        """Each transfer is a register and a value, or None to read. Returns (ack, value) pairs."""
        directions = levels = 0
        size = 46 + idle
        for index, (register, value) in enumerate(transfers):
            if value is None:
                listening, bits = (1 << 38) - 1, header(register | READ)
            else:
                listening = 0x1F
                bits = header(register) | value << 13 | (parity(value) ^ flip) << 45
            directions |= (1 << size) - 1 - (listening << 8) << size * index
            levels |= bits << size * index
        heard = self.shift(size * len(transfers), directions, levels)
        results = []
        for index, (_, written) in enumerate(transfers):
            bits = heard >> size * index
            ack, value = bits >> 8 & 7, bits >> 11 & 0xFFFFFFFF
            damaged = ack == OK and written is None and parity(value) != bits >> 43 & 1
            results.append((PARITY if damaged else ack, value))
        return results

    def get(self, register):
        return self.batch((register, None))[0]

    def put(self, register, value, **quirks):
        return self.batch((register, value), **quirks)[0][0]

    def write(self, address, value):
        assert self.batch((TAR, address), (DRW, value), (RDBUFF, None))[-1][0] == OK

    def try_read(self, address):
        return self.batch((TAR, address), (DRW, None), (RDBUFF, None))[-1]

    def read(self, address):
        ack, value = self.try_read(address)
        assert ack == OK
        return value

    def faults(self, address):
        ack = self.try_read(address)[0]
        self.put(ABORT, 0x1E)
        return ack == FAULT

    def port_register(self, select, register):
        assert (self.put(SELECT, select), self.get(register)[0]) == (OK, OK)
        return self.get(RDBUFF)[1]

    def start_swo(self, baud=2_000_000, size=8192):
        fields = struct.pack("<" + "BBI" * 3 + "B", 4, 1, 0, 4, 2, baud, 4, 4, size, 0)
        return int.from_bytes(self.command("EB64", fields), "little")

    def poll_swo(self):
        reply = self.command("EB660403", struct.pack("<IB", 8192, 0))
        status, count = struct.unpack_from("<2I", reply)
        assert len(reply) == 8 + count
        return status, reply[8:]

    def stop_swo(self):
        assert self.command("EB6500") == bytes(4)


class CmsisDap(Swd):
    def __init__(self, *options, attach=True, hid=False):
        super().__init__("--probe", "cmsis-dap-hid" if hid else "cmsis-dap", *options)
        self.hid = hid
        self.command_out, self.reply_in = (0x01, 0x81) if hid else (0x02, 0x82)
        if attach:
            assert self.command("0201")[0] == 1
            self.sequence(JTAG_TO_SWD)
            self.power_up()

    def command(self, code, data=b""):
        request = bytes.fromhex(code) + data
        assert self.send(request.ljust(64 * self.hid, b"\0")) == DONE
        status, reply = self.fetch(64)
        assert (status, reply[0]) == (DONE, request[0])
        return reply[1:]

    def sequence(self, text):
        assert self.command(f"12{4 * len(text):02X}{text}")[0] == 0

    def get(self, register):
        reply = self.command("050001", bytes([register | READ]))
        return reply[1], int.from_bytes(reply[2:6], "little")

    def put(self, register, value):
        return self.command("050001", struct.pack("<BI", register, value))[1]

    def read_block(self, address, count):
        assert self.put(TAR, address) == OK
        reply = self.command("0600", struct.pack("<HB", count, DRW | READ))
        done, ack = struct.unpack_from("<HB", reply)
        return ack, list(struct.unpack_from(f"<{done}I", reply, 3))

    def start_swo(self):
        assert self.command("1701")[0] == self.command("1801")[0] == 0
        assert self.command("19", struct.pack("<I", 2_010_000))[:4] == struct.pack("<I", 2_000_000)
        assert self.command("1A01")[0] == 0

    def poll_swo(self):
        reply = self.command("1C3C00")
        return reply[0], reply[3:3 + reply[1]]

    def stop_swo(self):
        assert self.command("1A00")[0] == 0
