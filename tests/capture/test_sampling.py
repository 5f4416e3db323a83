"""SWO's samples cannot fall in step with the firmware, and those that are lost are counted."""

import pytest
from recording import build, missing, record, ticker


@pytest.fixture
def session(tmp_path):
    return tmp_path / "run.swoop"


def shapes(folder, macros):
    return build(folder, "shapes", *macros.split())


@pytest.mark.parametrize("macros, board, options", [
    ("TICK=2304 ISR_WORK IDLE=1 A=60 B=20 LATE=3200000", "", ""),
    ("TICK=16000 ISR_WORK IDLE=1 A=4 B=2", "", ""),
    ("TICK=16000 ISR_WORK IDLE=1 A=4 B=2", "--clock 168M", ""),
    ("TICK=16000 IDLE=1", "--probe cmsis-dap-hid", ""),
    ("TICK=16000 IDLE=1", "--usb-latency 1ms", ""),
    ("TIMER=576 TIMER_POLLED", "", ""),
    ("TIMER=4608 ISR_WORK IDLE=1 LATE=3200000", "--probe jlink", ""),
    ("TIMER=16384 ISR_WORK IDLE=1 A=600", "", "--interval 16384"),
])
def test_a_timer_cannot_lock_the_samples(tmp_path, macros, board, options):
    run = record(board, options, firmware=shapes(tmp_path, macros),
                 duration="500ms" if "168M" in board else "2s")
    assert (run.report["mode"], run.codes) == ("swo", set())
    assert run.report["samples"] == run.truth["samples_emitted"]
    assert "control" in [row["function"] for row in run.report["rows"]]
    run.assert_true_shares()


@pytest.mark.parametrize("macros", ["TIMER=704 TIMER_POLLED",
                                    "TIMER=5632 ISR_WORK IDLE=1 LATE=3200000"])
def test_nor_can_one_whose_period_is_a_multiple_of_the_interval(tmp_path, macros):
    """Each shift of the grid then meets a few points of the period, so code of a few cycles may get
    no sample at all."""
    run = record(firmware=shapes(tmp_path, macros), duration="2s")
    assert (run.report["settings"]["interval_cycles"], run.codes) == (704, set())
    rows = {row["function"]: row for row in run.report["rows"]}
    for name, true in run.true_shares().items():
        row = rows.get(name, {"share": 0, "share_low": 0, "share_high": 0.01})
        assert abs(true - row["share"]) <= row["share_high"] - row["share_low"], name
    assert "control" in rows


@pytest.mark.parametrize("period", [512, 576, 1600, 16000])
def test_firmware_that_the_cycle_counter_paces_is_polled(tmp_path, period):
    run = record(firmware=shapes(tmp_path, f"PACED={period}"))
    assert (run.report["mode"], run.codes) == ("poll", {"fell-back"})
    assert "cycle counter" in run.warning("fell-back")
    run.assert_true_shares()


def test_it_is_polled_beside_the_events_that_were_asked_for(tmp_path):
    run = record("--probe stlink-v3", "--exceptions --rate 5k",
                 firmware=shapes(tmp_path, "PACED=512 TICK=16000"))
    assert (run.report["mode"], run.codes) == ("poll", {"fell-back"})
    assert run.truth["exceptions"]["15"]["count"] > 990
    assert run.report["samples"] == pytest.approx(5000, rel=0.05)
    run.assert_true_shares()


def test_it_is_polled_before_it_has_started_the_counter(tmp_path):
    run = record("", "--from 1s", firmware=shapes(tmp_path, "PACED=576 TICK=16001 LATE=3200000"),
                 duration="2s", untouched=False)
    assert (run.report["mode"], run.truth["violations"]) == ("poll", [])
    shares = {row["function"]: row["share"] for row in run.report["rows"]}
    assert shares["control"] == pytest.approx(158 / 576, abs=0.005)


@pytest.mark.parametrize("use, mode", [
    ("static volatile uint32_t *volatile counter = &CYCCNT; sum += *counter;", "poll"),
    ("__asm__ volatile(\"movw r0, #0x1004; movt r0, #0xE000; ldr r0, [r0]\" ::: \"r0\");", "poll"),
    ("static uint32_t (*volatile read)(void) = cycles; sum += read();", "poll"),
    ("sum += cycles();", "poll"),
    ("sum++;", "swo"),
], ids=["pointer-in-data", "movw-and-movt", "called-by-pointer", "called", "never-called"])
def test_a_counter_that_the_firmware_may_read_is_never_stopped(tmp_path, use, mode):
    source = tmp_path / "counts.c"
    source.write_text(f"""
        #include <stdint.h>
        #define CYCCNT (*(volatile uint32_t *)0xE0001004)
        extern uint32_t _estack[];
        volatile uint32_t sum;
        __attribute__((noipa)) uint32_t cycles(void) {{ return CYCCNT; }}
        void Reset_Handler(void) {{ for (;;) if (++sum == 0) {{ {use} }} }}
        __attribute__((section(".isr_vector"))) void *const vectors[] = {{_estack, Reset_Handler}};
        """)
    assert record(firmware=build(tmp_path, source), duration="100ms").report["mode"] == mode


def test_the_interval_is_chosen_not_to_lock_to_the_tick(tmp_path):
    run = record(firmware=ticker(tmp_path, "TICK_CYCLES=36864"), duration="500ms")
    settings = run.report["settings"]
    assert (settings["tick_cycles"], settings["interval_cycles"]) == (36864, 704)
    assert run.codes == set()
    run.assert_true_shares()


@pytest.mark.parametrize("options", ["--interval 16384", "--mode swo --rate 1k"])
def test_a_grid_that_is_asked_for_and_cannot_be_shifted_is_warned_of(tmp_path, options):
    run = record("", options, firmware=ticker(tmp_path, "COUNTS", "TICK_CYCLES=64000"),
                 duration="300ms")
    assert run.report["mode"] == "swo" and "only 125 points" in run.warning("aliasing")


def test_a_rate_chooses_the_interval():
    report = record("", "--rate 2k", duration="500ms").report
    assert report["settings"]["interval_cycles"] == 8192
    assert report["samples"] == pytest.approx(report["expected_samples"], abs=4)
    assert report["samples"] == pytest.approx(0.5 * 16e6 / 8192, rel=0.05)


def test_samples_that_a_slow_link_loses_are_counted(session):
    run = record("", f"--interval 128 --baud 500k -o {session}", duration="500ms")
    report, truth = run.report, run.truth
    assert run.codes == {"overflow", "missing-samples"}
    assert report["expected_samples"] == pytest.approx(
        truth["samples_emitted"] + truth["samples_dropped"], rel=0.01)
    assert missing(session) == pytest.approx(truth["samples_dropped"], rel=0.01)


def test_firmware_that_prints_flat_out_is_polled_and_keeps_its_text(tmp_path):
    run = record(firmware=shapes(tmp_path, "CHATTER=400 TICK=16001"))
    assert (run.report["mode"], run.codes) == ("poll", {"fell-back", "overflow"})
    assert run.report["samples"] == run.report["expected_samples"]
    run.assert_true_shares()


def test_a_late_host_that_lost_nothing_reports_nothing(tmp_path):
    run = record("--host-stall 60ms", firmware=shapes(tmp_path, "TICK=160001 IDLE=1"),
                 duration="3s")
    assert (run.codes, run.report["overflows"]) == (set(), 0)
    assert run.report["samples"] == run.truth["samples_emitted"]


@pytest.mark.parametrize("probe, stall", [("stlink-v2-1", "60ms"), ("cmsis-dap", "200ms")])
def test_what_a_late_host_lost_is_counted(tmp_path, session, probe, stall):
    run = record(f"--probe {probe} --host-stall {stall}", f"-o {session}", duration="3s",
                 firmware=shapes(tmp_path, "TICK=16001"), untouched=False)
    lost = run.truth["samples_emitted"] - run.report["samples"]
    assert lost > 400 and "overflow" in run.codes and run.report["outside_elf"] == 0
    assert missing(session) == pytest.approx(lost, rel=0.1)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_late_host_is_not_taken_for_lost_samples_beside_rare_overflows(session, seed):
    run = record("--probe stlink-v3 --host-stall 40ms", f"--threads --exceptions -o {session}",
                 duration="4s", seed=seed)
    assert (run.report["mode"], run.codes) == ("swo", set()) and run.report["overflows"] > 0
    assert missing(session) <= run.truth["samples_dropped"] + 3
