"""A bare ST-LINK client on swoop-sim's socket, which can break any rule on purpose."""

import struct

from socket_client import Client
from support.firmware import assemble, run
from support.sim import SWOOP_SIM

DONE, TIMEOUT, STALL, OVERFLOW, GONE = range(5)
OK, NO_TARGET, AP_WAIT, AP_FAULT, BAD_AP, UNKNOWN_COMMAND = 0x80, 0x09, 0x10, 0x11, 0x1D, 0x42

FLASH, RAM = 0x08000000, 0x20000000
ITM_PORT0, ITM_TER, ITM_TCR, ITM_LAR = 0xE0000000, 0xE0000E00, 0xE0000E80, 0xE0000FB0
DWT_CTRL, DWT_CYCCNT, DWT_PCSR = 0xE0001000, 0xE0001004, 0xE000101C
CPUID, AIRCR = 0xE000ED00, 0xE000ED0C
DHCSR, DCRSR, DCRDR, DEMCR = 0xE000EDF0, 0xE000EDF4, 0xE000EDF8, 0xE000EDFC
TPIU_ACPR, TPIU_SPPR, TPIU_FFCR = 0xE0040010, 0xE00400F0, 0xE0040304
DBGMCU_CR, RCC_AHB1ENR, GPIOB_MODER = 0xE0042004, 0x40023830, 0x40020400
HALT, RUN, STEP = 0xA05F0003, 0xA05F0001, 0xA05F0005
PC = 15
S_REGRDY = 1 << 16
S_HALT, S_SLEEP, S_LOCKUP, S_RESET_ST = 1 << 17, 1 << 18, 1 << 19, 1 << 25
PCSAMPLENA, EXCTRCENA = 1 << 12, 1 << 16
CLOCK_HZ = 16_000_000
BUILT = SWOOP_SIM.parent / "tests" / "sim"
CHATTER = ("--elf", BUILT / "chatter.elf")


def boot(folder, code, base=FLASH):
    """Options that run a few instructions, which start at base + 8."""
    text = f".word 0x20001000, start\n.thumb_func\nstart:\n{code}"
    return "--elf", assemble(folder / "small.elf", text, base=base)


def symbols(elf):
    rows = map(str.split, run("arm-none-eabi-nm", elf).splitlines())
    return {row[2]: int(row[0], 16) for row in rows if len(row) == 3}


def interval_bits(cycles):
    """DWT_CTRL with the cycle counter on and the given sampling interval."""
    tap = 64 if cycles <= 1024 else 1024
    return 1 | (cycles // tap - 1) << 1 | (tap == 1024) << 9


class Stlink(Client):
    def __init__(self, *options, attach=True, real_time=False):
        super().__init__(*options, real_time=real_time)
        self.command_out, self.trace_in = (2, 0x83) if self.product == 0x3748 else (1, 0x82)
        if attach:
            self.attach()

    def command(self, code, reply_size, layout="", *fields):
        request = bytes.fromhex(code) + struct.pack("<" + layout, *fields)
        assert self.send(request.ljust(16, b"\0")) == DONE
        if reply_size == 0:
            return b""
        status, reply = self.fetch(reply_size)
        assert (status, len(reply)) == (DONE, reply_size)
        return reply

    def attach(self, open_ap=True):
        self.command("F307", 0)
        assert self.command("F230A3", 2)[0] == OK
        if open_ap:
            assert self.command("F24B", 2)[0] == OK

    def read(self, address):
        status, value = struct.unpack("<2I", self.command("F236", 8, "I", address))
        assert status == OK
        return value

    def write(self, address, value):
        assert self.command("F235", 2, "II", address, value)[0] == OK

    def block_status(self):
        return struct.unpack("<2I4x", self.command("F23E", 12))

    def read_block(self, address, size, code="F207"):
        return self.command(code, size, "IH", address, size), self.block_status()[0]

    def read_words(self, address, count, code="F207"):
        data, status = self.read_block(address, 4 * count, code)
        assert status == OK
        return list(struct.unpack(f"<{count}I", data))

    def write_block(self, address, data, code="F208"):
        self.command(code, 0, "IH", address, len(data))
        assert self.send(data) == DONE
        return self.block_status()[0]

    def register(self, selector):
        self.write(DCRSR, selector)
        return self.read(DCRDR)

    def start_trace(self, interval=16384, baud=2_000_000, buffer=4096, sources=PCSAMPLENA,
                    changes=None):
        """Sets up SWO by the book, but for `changes`: other values by address, or None to skip."""
        assert self.command("F240", 2, "HI", buffer, baud)[0] == OK
        steps = {DEMCR: 1 << 24, DBGMCU_CR: 0x21, ITM_LAR: 0xC5ACCE55,
                 TPIU_ACPR: max(CLOCK_HZ // baud, 1) - 1, TPIU_SPPR: 2, TPIU_FFCR: 0x100,
                 ITM_TCR: 0x1000D, DWT_CTRL: interval_bits(interval), **(changes or {})}
        for address, value in steps.items():
            if value is not None:
                self.write(address, value)
        self.dwt_ctrl = steps[DWT_CTRL]
        self.write(DWT_CTRL, self.dwt_ctrl | sources)

    def poll_trace(self):
        count = int.from_bytes(self.command("F242", 2), "little")
        return self.fetch(count, self.trace_in)[1] if count else b""

    def capture(self, seconds):
        """Polls for a while, then switches the sources off and returns every byte."""
        data = b""
        end = self.now() + seconds
        while self.sleep(0.001) < end:
            data += self.poll_trace()
        self.write(DWT_CTRL, self.dwt_ctrl)
        self.sleep(0.01)
        while chunk := self.poll_trace():
            data += chunk
        self.command("F241", 2)
        return data
