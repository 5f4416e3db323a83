"""Prints the totals of meson's JSON log, counting each test case rather than each program."""

import json
import sys


def main(log: str) -> None:
    passed = failed = skipped = 0
    with open(log, encoding="utf-8") as lines:
        for program in map(json.loads, lines):
            output = program["stdout"].splitlines()
            oks = [line for line in output if line.startswith("ok ")]
            skips = sum("# SKIP" in line for line in oks)
            failures = sum(line.startswith("not ok ") for line in output)
            passed += len(oks) - skips
            skipped += skips
            # A crash, a leak or a timeout fails a program without failing any of its cases.
            failed += max(failures, program["result"] not in ("OK", "SKIP"))
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))


if __name__ == "__main__":
    main(sys.argv[1])
