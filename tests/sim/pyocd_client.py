"""Has pyOCD find the core, read and write memory, halt it and let it go, and prints what it saw."""

import json

from pyocd.core.helpers import ConnectHelper

CPUID, FLASH, SCRATCH = 0xE000ED00, 0x08000000, 0x200103F0

with ConnectHelper.session_with_chosen_probe(blocking=False, target_override="cortex_m") as session:
    target = session.board.target
    target.halt()
    target.write_memory_block32(SCRATCH, list(range(40)))
    target.write8(SCRATCH + 1, 0xAB)
    print(json.dumps({"cpuid": target.read32(CPUID), "pc": target.read_core_register("pc"),
                      "stack": target.read_memory_block32(FLASH, 1)[0],
                      "scratch": list(target.read_memory_block32(SCRATCH, 40))}))
    target.resume()
