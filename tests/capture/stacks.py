"""Records call stacks from the simulator, and holds them against its truth."""

import re
import sqlite3
from collections import Counter, namedtuple
from contextlib import closing

from recording import record
from support import SOURCE
from support.firmware import run

CUT = -1
Stack = namedtuple("Stack", "exception addresses")  # from the PC outwards, as a session has them

M4F = "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"
M0 = "-mcpu=cortex-m0plus"
PERSONALITIES = [f"-Wl,--defsym=__aeabi_unwind_cpp_pr{n}=0" for n in range(3)]


def nested(folder, flags="-O2 -g", core=M4F):
    """Builds firmware/nested.c, and returns the path of the ELF."""
    elf, source = folder / "nested.elf", SOURCE / "tests/capture/firmware/nested.c"
    options = [*core.split(), "-mthumb", "-ffreestanding", *flags.replace("clang", "").split()]
    if "clang" in flags:
        run("clang", "--target=arm-none-eabi", *options, "-c", source, "-o", folder / "nested.o")
        source = folder / "nested.o"
    run("arm-none-eabi-gcc", *options, "-nostdlib", *PERSONALITIES, "-T",
        SOURCE / "data/demo/stm32f407.ld", source, "-lgcc", "-o", elf)
    return elf


def session_stacks(session):
    """The distinct stacks of a session, in the order in which they first came."""
    with closing(sqlite3.connect(session)) as database:
        frames = {row[0]: row[1:] for row in
                  database.execute("SELECT id, address, caller FROM frames")}
        keys = database.execute("SELECT exception, address, callers FROM keys WHERE activity = 0 "
                                "ORDER BY id").fetchall()

    def outwards(frame):
        while frame != 0:
            address, frame = frames[frame]
            yield address

    return list(dict.fromkeys(Stack(exception - 1, (address, *outwards(callers)))
                              for exception, address, callers in keys))


def true_stack(halt):
    return Stack(halt["exception"], tuple(int(address, 16) + 3 * (i in halt["interrupted"])
                                          for i, address in enumerate(halt["frames"])))


def true_stacks(truth):
    return list(dict.fromkeys(true_stack(halt) for halt in truth["halt_stacks"]
                              if not halt["asleep"]))


def assert_left_running(truth):
    assert (truth["halted"], truth["changed_registers"], truth["violations"]) == (False, {}, [])


def record_stacks(folder, firmware, board="", options="", **keywords):
    """Returns the Recording, and its session's stacks."""
    session = folder / "run.swoop"
    board += "" if "--clock" in board else " --clock 2M"  # which spares the host
    recording = record(board, f"--mode stacks --rate 1000 --force -o {session} {options}",
                       firmware=firmware, untouched=False, **keywords)
    return recording, session_stacks(session)


def places(elf):
    """The addresses in a leaf, in a half-built frame and in a half-removed one, by objdump."""
    kinds = {}
    listing = run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", elf)
    for function in listing.split("\n\n"):
        code = [(int(address, 16), text) for address, text in
                re.findall(r"^ *([0-9a-f]+):\t(.*)$", function, re.MULTILINE)]
        calls = any(re.match(r"blx?\t", text) for _, text in code)
        for (_, before), (address, text) in zip(code, code[1:]):
            if re.match(r"v?push|sub(\.w)?\tsp|add\tr7, sp", text) and re.match(
                    "v?push|stmdb", before):
                kinds[address] = "prologue"
            elif re.match(r"v?pop|ldmia.w\tsp!|bx", text) and re.match(
                    r"v?pop|ldmia.w\tsp!|(add|mov)(\.w)?\tsp", before):
                kinds[address] = "epilogue"
            elif not calls:
                kinds[address] = "leaf"
    return kinds


def situations(truth, kinds):
    """How often each situation that an unwinder can get wrong was met."""
    seen = Counter()
    for halt in truth["halt_stacks"]:
        seen[kinds.get(int(halt["frames"][0], 16))] += 1
        seen["nested interrupt"] += len(halt["interrupted"]) > 1
        seen["floating-point frame"] += halt["fp_frames"] > 0
        seen["padded frame"] += halt["padded_frames"] > 0
    return +seen
