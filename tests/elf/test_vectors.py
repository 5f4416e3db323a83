"""Which functions get the ISR badge."""

import pytest
from resolver import FLASH, alias, badged, function, named, rows
from support.firmware import assemble, stm32f105_stand_in

NO_DWARF = {"problem": "has no debug information"}
CODE = "".join(function(name, 4) for name in ["main", "fault", "tick", "uart", "callback"])
SYSTEM = ".word 0x20010000, main, fault, fault\n.fill 11, 4, 0\n.word tick\n"
TABLE = SYSTEM + ".word 0, uart\n"
HANDLERS = {"fault", "tick", "uart"}


def variable(name, words, size=None):
    return f".type {name}, %object\n{name}:\n{words}\n.size {name}, {size or '. - ' + name}\n"


def badges(elf, text, *flags):
    return badged(assemble(elf, text, *flags), **NO_DWARF)


def handlers(elf, *exceptions):
    return [name for name, in rows("handlers", elf, numbers=exceptions, **NO_DWARF)]


def test_handlers_by_number(elf):
    assemble(elf, TABLE + CODE)
    assert handlers(f"{elf}@0x4000", 0, 1, 3, 4, 15, 17, 18, 600) == [
        "", "main", "fault", "", "tick", "uart", "", ""]


def test_compiled_firmware(firmware):
    assert badged(firmware) == {"Default_Handler", "SysTick_Handler"}


def test_the_stand_in_for_the_stm32f105(tmp_path):
    assert badged(stm32f105_stand_in(tmp_path)) == {"TIM2_IRQ"}


@pytest.mark.parametrize("name", ["g_pfnVectors", "__Vectors", "__vector_table", "_vectors",
                                  "_vector_table", "__isr_vector", "exception_table", "myvectors"])
def test_by_name(elf, name):
    # Misaligned and behind a table of the right shape, it can only be found by its name.
    decoy = SYSTEM.replace("tick", "callback") + ".word -1\n"
    assert badges(elf, decoy + variable(name, TABLE) + CODE) == HANDLERS


@pytest.mark.parametrize("size", ["0", "4"])
def test_the_size_is_not_trusted(elf, size):
    assert badges(elf, variable("__Vectors", TABLE, size) + CODE) == HANDLERS


def test_in_three_pieces(elf):
    text = (".word 0x20010000\n" + variable("__RESET_VECTOR", ".word main")
            + variable("__EXCEPTIONS", ".word fault\n.fill 12, 4, 0\n.word tick")
            + variable("__INTERRUPTS", ".word 0, uart"))
    assert badges(elf, text + CODE) == HANDLERS


def test_after_a_boot_stage_and_not_a_boot_header(elf):
    header = variable("ImageVectorTable", ".word 0x412000d0, main, callback, 0") + ".word -1\n"
    assert badges(elf, header + ".org 0x100\n" + TABLE + CODE) == HANDLERS


def test_callbacks_behind_the_table_are_no_handlers(elf):
    assert badges(elf, TABLE + variable("operations", ".word callback") + CODE) == HANDLERS


def test_checksums_and_a_missing_thumb_bit(elf):
    table = (".word 0x20010000, main, fault, 0, 0, 0, 0, 0xdeadbeef\n.fill 7, 4, 0\n"
             ".word tick, 0, .Lplain\n")
    code = CODE.replace('"uart":', '.Lplain:\n"uart":')
    assert badges(elf, table + code) == HANDLERS


def test_the_reset_entry_is_never_badged(elf):
    assert badges(elf, TABLE + ".word main\n" + CODE) == HANDLERS


def test_no_table_no_badges(elf):
    assert badges(elf, variable("operations", ".word 8, main, callback") + CODE) == set()


def test_zephyrs_software_table(elf):
    text = (variable("_vector_table", SYSTEM + ".word _isr_wrapper, _isr_wrapper") + CODE
            + function("_isr_wrapper", 4) + ".data\n"
            + variable("_sw_isr_table", ".word callback, uart, 0, fault"))
    assert badges(elf, text) == HANDLERS | {"_isr_wrapper"}
    assert handlers(elf, 15, 16, 17) == ["tick", "uart", "fault"]


def test_nrfx_handlers_behind_zephyrs_table(elf):
    text = (variable("_vector_table", SYSTEM + ".word _isr_wrapper, _isr_wrapper") + CODE
            + function("_isr_wrapper", 4) + function("nrfx_isr", 2) + ".data\n"
            + variable("_sw_isr_table", ".word uart, nrfx_isr, callback, nrfx_isr"))
    assert badges(elf, text) == HANDLERS | {"_isr_wrapper", "nrfx_isr", "callback"}
    assert handlers(elf, 16, 17) == ["uart", "callback"]


@pytest.mark.parametrize("table", [TABLE, variable("__vector_table", TABLE)],
                         ids=["by shape", "by name"])
def test_a_reset_handler_without_a_symbol(elf, table):
    text = table.replace("main", ".Lreset + 1") + CODE + ".Lreset: b .Lreset\n"
    assert badges(elf, text) == HANDLERS


def test_rusts_trampolines(elf):
    def handler(name):
        name = "__cortex_m_rt_" + name
        return function(f"_ZN3app{len(name)}{name}17h0123456789abcdefE", 2)

    text = (TABLE.replace("fault", "HardFaultTrampoline") + CODE + handler("tick")
            + handler("main") + function("HardFaultTrampoline", 2) + function("HardFault", 2))
    assert badges(elf, text) == {
        "tick", "uart", "app::__cortex_m_rt_tick", "HardFaultTrampoline", "HardFault"}
    assert handlers(elf, 15) == ["app::__cortex_m_rt_tick"]


def test_a_handler_behind_a_veneer(elf):
    text = TABLE.replace("uart", "__uart_veneer") + CODE + function("__uart_veneer", 4)
    assert badges(elf, text) == HANDLERS | {"uart [veneer]"}
    assert handlers(elf, 17) == ["uart"]


def test_a_default_handler_with_many_strong_names(elf):
    aliases = "".join(alias(f"TIMER{i}", "DefaultHandler_", "global") for i in range(5))
    text = TABLE + ".word TIMER3\n" + CODE + aliases + function("DefaultHandler_", 2)
    assert badges(elf, text) == HANDLERS | {"DefaultHandler_"}


def test_a_table_built_in_ram_comes_from_the_live_target(elf):
    assemble(elf, TABLE + CODE + ".bss\n" + variable("__vector_table", ".space 256"))
    entry = {name: f.address + 0x4001 for name, f in named(elf, **NO_DWARF).items()}
    image = f"{elf}@0x4000"

    def live(*words):
        return badged(image, command="live-functions", numbers=words, **NO_DWARF)

    system = [0x20010000, entry["main"], entry["fault"], *[0] * 13]
    assert live(*system, 0x1FFF0001, entry["callback"], 0x20000400, entry["uart"]) == {
        "fault", "callback"}
    assert live(*[0xFFFFFFFF] * 32) == HANDLERS
    assert live(*[FLASH] * 2) == HANDLERS
