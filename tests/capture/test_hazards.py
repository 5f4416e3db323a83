"""What real probes and chips do that could fail a first recording, or harm the target."""

import pytest
from recording import GAP, marks, missing, record, ticker
from support.cli import cli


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
    ("", "2 Mbaud"), ("--rate 2000", "2 Mbaud"), ("--interval 1024", "4 Mbaud"), ("--threads", "2 Mbaud")])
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
