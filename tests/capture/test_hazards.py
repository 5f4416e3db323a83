"""What real probes and chips do that could fail a first recording, or harm the target."""

import pytest
from recording import GAP, build, marks, missing, record, ticker
from support import SOURCE
from support.cli import cli

TICKER = SOURCE / "tests/capture/firmware/ticker.c"


def assert_true_load(run):
    true_load = 1 - run.truth["sleep_cycles"] / run.truth["cycles"]
    assert run.report["load"] == pytest.approx(true_load, abs=0.02)


@pytest.mark.parametrize("product_id", ["1024", "1069"])
def test_a_jlink_of_any_product_id_records(product_id):
    run = record(f"--probe jlink --usb-product-id {product_id}")
    assert (run.report["mode"], run.codes) == ("swo", set())
    run.assert_true_shares()


@pytest.mark.parametrize("board", [
    "--probe debugprobe-old", "--probe cmsis-dap --packets-held 1",
    "--probe cmsis-dap --packets-held 3", "--probe cmsis-dap-hid --packets-held 2"])
def test_a_probe_that_overstates_its_packet_count_loses_nothing(tmp_path, board):
    run = record(board, f"--mode poll -o {tmp_path}/s.swoop", duration="2s")
    assert (run.codes, marks(tmp_path / "s.swoop", GAP)) == (set(), [])
    assert run.report["samples"] > (500 if "hid" in board else 20_000)


def test_empty_packets_after_full_replies_do_not_break_swo():
    run = record("--probe cmsis-dap --zero-length-packets --clock 64M")
    assert (run.report["mode"], run.codes) == ("swo", set())


@pytest.mark.parametrize("options, baud", [
    ("", "2 Mbaud"), ("--rate 2000", "2 Mbaud"), ("--interval 1024", "4 Mbaud"),
    ("--threads", "2 Mbaud")])
def test_swo_comes_whole_from_the_streaming_endpoint(tmp_path, options, baud):
    """By command, this probe would carry 1.2 Mbaud."""
    session = tmp_path / "s.swoop"
    run = record("--probe cmsis-dap-stream --clock 64M", f"{options} -o {session}")
    assert run.report["mode"] == "swo" and baud in cli("report", session).stdout
    assert run.report["samples"] == run.truth["samples_emitted"]
    assert missing(session) <= run.truth["samples_dropped"]
    run.assert_true_shares()


@pytest.mark.parametrize("probe", ["stlink-v2-1", "jlink", "cmsis-dap"])
def test_a_flash_erase_is_waited_out(tmp_path, probe):
    run = record(f"--probe {probe} --erase-at 600ms", f"--mode poll -o {tmp_path}/s.swoop",
                 firmware=ticker(tmp_path), duration="3s")
    assert run.codes == set() and "SWD 4 MHz" in cli("report", tmp_path / "s.swoop").stdout


@pytest.mark.parametrize("probe", ["stlink-v2-1", "stlink-old", "jlink", "cmsis-dap-hid"])
@pytest.mark.parametrize("loops, seed", [(600, 1), (600, 2), (600, 3), (20, 1), (20, 2)])
def test_a_sleeping_stm32f7_is_recorded(tmp_path, probe, loops, seed):
    """The core is awake for a third of the time, or for 1.5 %."""
    run = record(f"--chip stm32f7 --probe {probe}", firmware=ticker(tmp_path, f"LOOPS={loops}"),
                 duration="300ms", seed=seed)
    assert (run.report["settings"]["target"], run.codes) == ("STM32F7, Cortex-M7", set())
    run.assert_true_shares()


def test_garbage_that_repeats_a_write_is_not_taken_for_its_success(tmp_path):
    """A probe without bursts gets few looks at a core that is seldom awake."""
    firmware = ticker(tmp_path, "LOOPS=20")
    for seed in range(3, 15):
        assert record("--chip stm32f7 --probe stlink-old", firmware=firmware, duration="100ms",
                      seed=seed).codes == set()


def test_a_sleeping_stm32f7_keeps_the_debug_bits_that_its_firmware_set(tmp_path):
    firmware = ticker(tmp_path, "LOOPS=20", "BEFORE=REGISTER(0xE0042004) = 0x24")
    assert record("--chip stm32f7", firmware=firmware, duration="200ms").codes == set()


@pytest.mark.parametrize("event, macros", [("--power-cycle-at", []),
                                           ("--reset-at", ["BEFORE=REGISTER(0xE0042004) &= ~7"])])
def test_an_stm32f7_that_loses_its_debug_bits_is_recorded_on(tmp_path, event, macros):
    run = record(f"--chip stm32f7 {event} 1s", "--mode poll", firmware=ticker(tmp_path, *macros),
                 duration="2s")
    assert "target-reset" in run.codes and run.codes <= {"target-reset", "probe-lost"}
    assert run.report["outside_elf"] == 0
    assert_true_load(run)


@pytest.mark.parametrize("macros, options, cause", [
    (["NEVER_WAKES"], "", "wakes too seldom"), ([], "--no-debug-sleep", "--no-debug-sleep")])
def test_an_stm32f7_that_cannot_be_read_is_not_called_locked(tmp_path, macros, options, cause):
    run = record("--chip stm32f7", options, firmware=ticker(tmp_path, *macros), status=1)
    assert cause in run.stderr and "lock" not in run.stderr.replace("clock", "")


def test_code_that_runs_through_the_stm32f7s_flash_alias_is_checked(tmp_path):
    run = record("--chip stm32f7", firmware=ticker(tmp_path, origin="0x00200000"))
    assert run.codes == set() and run.report["rows"][0]["address"].startswith("0x0020")
    run.assert_true_shares()


WAIT_STATES = "BEFORE=REGISTER(0x40023C00) = 5"
HIDDEN_WAIT_STATES = "BEFORE=REGISTER(0x40023000 + (sum = 0xC00, sum)) = 5"  # as by a bootloader


@pytest.mark.parametrize("macros", [[WAIT_STATES], [HIDDEN_WAIT_STATES],
                                    [WAIT_STATES, 'AFTER_WFI="nop;nop"']])
def test_firmware_that_the_wfi_erratum_would_crash_is_polled_without_the_bits(tmp_path, macros):
    run = record("", firmware=ticker(tmp_path, *macros), untouched=False)
    assert (run.report["mode"], run.codes) == ("poll", {"fell-back"})
    assert "Add __ISB() after the one in Reset_Handler" in run.warning("fell-back")
    assert run.truth["changed_registers"] == {}
    assert set(run.truth["violations"]) <= {
        "Memory was accessed while the core slept with its bus clock off"}
    assert_true_load(run)


@pytest.mark.parametrize("guard", ["isb", "nop;nop;nop"])
def test_a_guarded_wfi_gets_the_bits(tmp_path, guard):
    run = record("", firmware=ticker(tmp_path, WAIT_STATES, f'AFTER_WFI="{guard}"'))
    assert (run.report["mode"], run.codes) == ("swo", set())


def test_a_fault_after_the_bits_were_set_names_them(tmp_path):
    source = tmp_path / "spinner.c"
    source.write_text(TICKER.read_text().replace("__builtin_trap();", "for (;;);"))
    run = record("", "--debug-sleep --mode poll", firmware=build(tmp_path, source, WAIT_STATES))
    assert "--no-debug-sleep" in run.warning("fault")


def test_a_debug_register_that_works_without_its_clock_does_not_get_it():
    """The simulated F0 has no RCC, so touching that would be a violation."""
    assert record("--chip stm32f0", duration="100ms").report["samples"] > 0


@pytest.mark.parametrize("chip, address", [("rp2040", "0x10000000"), ("imxrt1052", "0x60000000")])
def test_external_flash_is_read_only_if_the_firmware_cannot_write_it(tmp_path, chip, address):
    board = f"--chip {chip} --probe cmsis-dap"
    writer = ticker(tmp_path, "ERASES", origin=address)
    run = record(f"{board} --erase-at 1ms", "--mode poll", firmware=writer)
    assert run.codes == {"flash-unchecked"}
    assert "flash_range_erase" in run.warning("flash-unchecked")
    assert_true_load(run)

    assert record(board, "--mode poll --read-external-flash", firmware=writer).codes == set()
    other = ticker(tmp_path, "STEP=5", origin=address)
    run = record(board, "--mode poll", firmware=ticker(tmp_path, origin=address), elf=other)
    assert run.codes == {"elf-mismatch"}


def test_stacks_of_a_core_that_is_too_slow_for_an_stlinks_register_command_are_right(tmp_path):
    run = record("--clock 100k", "--mode stacks", firmware=ticker(tmp_path, "TICK_CYCLES=9001"),
                 duration="2s", untouched=False)
    assert run.truth["violations"] == [] and run.report["outside_elf"] == 0
    assert run.report["rows"][0]["function"] == "work"
