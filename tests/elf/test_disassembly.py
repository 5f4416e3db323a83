"""Instructions, their targets, and the data among them."""

import re

import pytest
from resolver import FIRMWARE, FLASH, build, function, inspect, instructions
from support.firmware import assemble, run

NO_DWARF = {"problem": "has no debug information"}

RECENT = """
    sg; bxns lr; blxns r3; tt r0, r1; ttt r0, r1; tta r2, r3; ttat r2, r3; vlstm sp; vlldm sp
    mrs r0, msplim; msr psplim, r1; mrs r0, control_ns; msr msp_ns, r2; mrs r1, pac_key_p_0
    csel r0, r1, r2, eq; csinc r0, r1, r2, ne; csinv r3, r4, r5, lt; csneg r0, r1, r2, hi
    cset r0, eq; clrm {r0, r1, apsr}; vscclrm {s0-s3, vpr}; vscclrm {d0-d1, vpr}
    asrl r0, r1, #3; lsll r2, r3, r4; lsrl r0, r1, #9; sqrshr r0, r1; uqshl r0, #2
    sqrshrl r0, r1, #64, r2; srshrl r0, r1, #1; urshr r3, #7
    1: dls lr, r0; dlstp.32 lr, r1; wls lr, r2, 2f; le lr, 1b; le 1b; letp lr, 1b; 2: lctp
    bf 3f, 2b; nop; 3: vctp.16 r0; pac r12, lr, sp; pacbti r12, lr, sp; aut r12, lr, sp; bti
    pacg r0, r1, r2; autg r0, r1, r2; bxaut r0, r1, r2; esb; csdb; ssbb; pssbb
    vadd.i32 q0, q1, q2; vmul.f32 q0, q1, r2; vfma.f16 q0, q1, q2; vmladava.s16 r0, q1, q2
    vldrw.u32 q0, [r0], #16; vstrb.8 q1, [r1]; vldrh.s32 q0, [r0, q1]; vld20.8 {q0, q1}, [r0]
    vdup.32 q0, r1; vmov.8 q0[9], r1; vmov.u16 r0, q1[5]; vmov q0, q1; vmov.i32 q0, #0
    vmov r0, r1, q0[2], q0[0]; vpst; vaddt.i8 q0, q0, q1; vcmp.i32 eq, q0, zr; vpsel q0, q1, q2
    vaddv.u8 r0, q0; vmsr p0, r0; vmrs r0, vpr; vstr fpcxtns, [sp, #-4]!; vldr p0, [r0]
    vadd.f16 s0, s1, s2; vldr.16 s0, [r0]; vins.f16 s0, s1; vmovx.f16 s0, s1
"""

ESTABLISHED = """
    lda r0, [r1]; stlex r0, r1, [r2]; ldrex r0, [r1]; strex r0, r1, [r2]; ldrd r0, r1, [r2]
    orrs.w r0, r1, r2, lsl #3; bx lr; blx r3; mrs r0, primask; msr basepri_max, r9; wfi; dsb sy
    smlad r0, r1, r2, r3; smmls r0, r1, r2, r3; udiv r0, r1, r2; bfi r0, r1, #2, #3; bkpt #1
    vadd.f32 s0, s1, s2; vfma.f64 d0, d1, d2; vpush {s16-s17}; vmrs APSR_nzcv, fpscr
    vmov r0, r1, d0; vmov.32 d0[1], r0; vmaxnm.f32 s0, s1, s2; vseleq.f32 s0, s1, s2
"""


def armv81(elf, text):
    """Returns our listing beside llvm-objdump's mnemonics."""
    source = elf.with_suffix(".s")
    source.write_text(".thumb\n.type f, %function\nf:\n" + text + "\n")
    run("clang", "--target=arm-none-eabi", "-march=armv8.1-m.main+mve.fp+fp.dp+pacbti+ras",
        "-mfloat-abi=hard", "-fuse-ld=lld", "-nostdlib", source, "-o", elf)
    dump = run("llvm-objdump", "-d", "--no-show-raw-insn", "--triple=thumbv8.1m.main",
               "--mattr=+mve.fp,+fp64,+lob,+pacbti,+8msecext,+ras", elf)
    expected = re.findall(r"^ +[0-9a-f]+:\s+(\S+)", dump, re.MULTILINE)
    listing = instructions(elf, **NO_DWARF)
    assert len(listing) == len(expected) == len(re.findall(r"[^;\s][^;\n]*", text))
    return zip(listing, expected)


def test_recent_instructions_are_right_or_raw(elf):
    for item, mnemonic in armv81(elf, RECENT):
        if item.kind == "code":
            assert item.mnemonic == mnemonic
        else:
            assert (item.kind, item.operands) == ("undecoded", "0x" + item.raw.replace(" ", ""))


def test_established_instructions_are_decoded(elf):
    for item, mnemonic in armv81(elf, ESTABLISHED):
        assert (item.kind, item.mnemonic) == ("code", mnemonic)


def test_a_raw_instruction_keeps_its_place_in_an_it_block(elf):
    listing = [item for item, _ in armv81(elf, "ite eq; tteq r0, r1; movne r0, r9; mov r1, r9")]
    assert [item.mnemonic for item in listing] == ["ite", ".inst.w", "movne", "mov"]
    assert listing[-1].operands == "r1, r9"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_compiled_code_matches_objdump(tmp_path, compiler):
    image = build(tmp_path, compiler, ["-Os", "-g"])
    dump = run("llvm-objdump", "-d", "--no-show-raw-insn", "--mcpu=cortex-m4", image)
    expected = {int(address, 16): mnemonic for address, mnemonic in
                re.findall(r"^ *([0-9a-f]+): +\t([a-z]\S*)", dump, re.MULTILINE)}
    listing = instructions(image)
    assert {i.address: i.mnemonic for i in listing if i.kind != "data"} == expected
    ordered = sorted(listing)
    assert all(a.address + a.size == b.address for a, b in zip(ordered, ordered[1:]))


def test_branch_targets(elf):
    body = "1: cbz r0, 2f\nbne 1b\nbl other\n2: b.w other + 2\nbx lr\nbkpt #2\nbic r0, #4\nb . + 64"
    assemble(elf, function("fir", 22, body=body) + function("other", 4))
    listing = instructions(f"{elf}@0x100", **NO_DWARF)[:9]
    assert [(i.target and i.target - FLASH - 0x100, i.target_name) for i in listing[:8]] == [
        (8, "fir+0x8"), (0, "fir"), (22, "other"), (24, "other+0x2"), (0, ""), (0, ""), (0, ""),
        (84, "")]


@pytest.mark.parametrize("marks", [True, False])
def test_literal_pools_are_data(elf, marks):
    body = "ldr r0, 1f\nb 2f\n1: .word 0xe7fe4770\n2: bx lr"
    assemble(elf, function("f", 10, body=body))
    if not marks:
        elf.write_bytes(elf.read_bytes().replace(b"\0$d\0", b"\0_d\0"))
    assert [(i.kind, i.raw, i.mnemonic, i.operands) for i in instructions(elf, **NO_DWARF)
            if i.function == "f"][2:] == [
        ("data", "4770 e7fe", ".word", "0xe7fe4770"), ("code", "4770", "bx", "lr")]


def test_a_jump_table_and_half_an_instruction(elf):
    assemble(elf, function("f", 10, body="tbb [pc, r0]\n.byte 2, 2, 2, 0\nbl f"))
    assert [i.mnemonic for i in instructions(elf, **NO_DWARF) if i.function == "f"] == [
        "tbb", ".word", ".short"]


def test_other_processors_are_refused(elf):
    run("clang", "--target=x86_64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-g", "-static",
        *(FIRMWARE / name for name in ["startup.c", "filter.c", "app.c"]), "-o", elf)
    result = inspect("instructions", elf)
    assert result.stdout == ""
    assert f"Cannot disassemble filter: {elf} is not for 32-bit Arm" in result.stderr
