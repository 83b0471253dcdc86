#!/usr/bin/env python3
"""Compiles jobs with a compiler, validates what it writes and compares that with the reference's output."""

from __future__ import annotations

import argparse
import json
import re
import struct
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from jobs import TARGETS, Job, load, measuring_options, reference, run
from reflection import first_difference

OP_FUNCTION, OP_LABEL = 54, 248
ARITHMETIC = re.compile(r"unary|binary|tertiary|dot[234]|legacyF\d+ToF\d+")
GOOD = ("valid", "same", "inconclusive")


@dataclass
class Outcome:
    verdict: str
    detail: str = ""
    size_ratio: float | None = None
    temporaries_ratio: float | None = None


def first_error(output: str) -> str:
    lines = output.strip().splitlines() or ["no message"]
    return next((line[line.index("error") :] for line in lines if "error" in line), lines[0])[:160]


def to_spirv(blob: Path) -> tuple[int, str]:
    return run(["vkd3d-compiler", "--buffer-uav=storage-buffer", str(blob), "-o", f"{blob}.spv"])


def validate(target: str, job: Job, blob: Path) -> tuple[int, str]:
    if target == "dxil":
        return run(["dxc", "--validate", str(blob)])
    if target == "dxbc":
        return run(["vkd3d-compiler", "-b", "d3d-asm", str(blob), "-o", f"{blob}.asm"])
    packed = {"-fvk-use-dx-layout", "-fvk-use-scalar-layout"} & set(job.args)
    return run(["spirv-val", "--target-env", "vulkan1.3", *(["--scalar-block-layout"] if packed else []), str(blob)])


def instructions(target: str, blob: Path) -> int:
    """How many instructions the function bodies hold."""
    if target == "dxil":
        return len(re.findall(r"^  [%a-z]", run(["dxc", "-dumpbin", str(blob)])[1], re.MULTILINE))
    if target == "dxbc":
        listing = run(["vkd3d-compiler", "-b", "d3d-asm", str(blob)])[1]
        return len(re.findall(r"^\s*(?!dcl_|\ws_\d)[a-z]", listing, re.MULTILINE))
    words = [word for (word,) in struct.iter_unpack("<I", blob.read_bytes())]
    at, opcodes = 5, []
    while at < len(words):
        opcodes.append(words[at] & 0xFFFF)
        at += words[at] >> 16
    return sum(opcode != OP_LABEL for opcode in opcodes[opcodes.index(OP_FUNCTION) :])


def temporaries(blob: Path) -> int:
    """The registers of the DXBC phase that has the most; a shader without any counts as having one."""
    listing = run(["vkd3d-compiler", "-b", "d3d-asm", str(blob)])[1]
    return max(map(int, re.findall(r"^dcl_temps (\d+)", listing, re.MULTILINE)), default=1)


def operations(blob: Path) -> set[str]:
    """Those of a DXIL container, less the arithmetic that a compiler may arrange as it likes."""
    calls = re.findall(r"@dx\.op\.(\w+).*; (\w+)\(", run(["dxc", "-dumpbin", str(blob)])[1])
    return {name for kind, name in calls if name.startswith("Deriv") or not ARITHMETIC.fullmatch(kind)}


def signed_by_microsoft(blob: Path) -> tuple[int, str]:
    """Microsoft's validator must accept a DXIL container, and its own checksum must change nothing."""
    signed = blob.with_name("signed")
    status, output = run(["dxc-ms", "--validate", str(blob), "-Fo", str(signed)])
    return (status, output) if status else (signed.read_bytes() != blob.read_bytes(), "error: another checksum")


def execute(target: str, job: Job, theirs: Path, ours: Path) -> Outcome:
    witness, typed = theirs.with_name("witness"), theirs.with_name("typed")
    extra = []
    if not run([reference(target), "-O0", *job.command(target, witness)], job.root)[0]:
        if target == "spirv":
            extra += ["--witness", str(witness)]
        elif not to_spirv(witness)[0]:
            extra += ["--witness", f"{witness}.spv"]
    pair = [str(theirs), str(ours)]
    if target != "spirv":
        if to_spirv(theirs)[0]:
            differences = " ".join(sorted(operations(theirs) ^ operations(ours))) if target == "dxil" else ""
            return Outcome("operations" if differences else "inconclusive", differences)
        if (translated := to_spirv(ours))[0]:
            return Outcome("invalid", first_error(translated[1]))
        pair = [f"{path}.spv" for path in pair]
        if not run(["dxc", "-fvk-use-dx-layout", *job.command("spirv", typed)], job.root)[0]:
            extra += ["--types", str(typed)]
    output = run(["gpudiff", *pair, *extra])[1]
    line = next((line for line in output.splitlines() if line.startswith("{")), None)
    if line is None:
        return Outcome("unrun", first_error(output))
    report = json.loads(line)
    return Outcome(report.pop("verdict"), json.dumps(report)[:200])


def check(job: Job, options: argparse.Namespace) -> Outcome:
    target = options.target
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        status, output = run([*options.compiler, *job.command(target, ours)], job.root)
        if status:
            return Outcome("refused" if status == 1 else "crashed", first_error(output))
        status, output = validate(target, job, ours)
        if options.microsoft and not status:
            status, output = signed_by_microsoft(ours)
        if status:
            return Outcome("invalid", first_error(output))
        if not options.compare or run([reference(target), *job.command(target, theirs)], job.root)[0]:
            return Outcome("valid")
        if target == "dxbc" and (verified := run([*options.compiler, "-dumpbin", str(theirs)]))[0]:
            return Outcome("verifier", first_error(verified[1]))
        difference = first_difference(target, theirs, ours) if target != "spirv" else None
        outcome = Outcome("reflection", difference) if difference else execute(target, job, theirs, ours)
        if target == "dxbc":
            outcome.temporaries_ratio = temporaries(ours) / temporaries(theirs)
        outcome.size_ratio = max(instructions(target, ours), 1) / max(instructions(target, theirs), 1)
        return outcome


def mean(ratios: list[float | None], what: str) -> str:
    measured = [ratio for ratio in ratios if ratio]
    return f"; {geometric_mean(measured):.2f}x the {what}" if measured else ""


def main() -> None:
    parser = measuring_options(__doc__)
    parser.add_argument("--jobs-of", choices=TARGETS, help="take the jobs that the reference accepts for this target")
    parser.add_argument(
        "--compare", action="store_true", help="also execute against the reference, and count instructions"
    )
    parser.add_argument("--microsoft", action="store_true", help="also give DXIL to dxc-ms to validate and sign")
    parser.add_argument("--at-least", type=float, default=100, help="fail when a smaller percentage is accepted")
    options = parser.parse_args()
    jobs = load(options.jobs, options.jobs_of or options.target, options.sample)
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda job: check(job, options), jobs))

    for job, outcome in zip(jobs, outcomes, strict=True):
        if outcome.verdict not in GOOD:
            print(f"{outcome.verdict}: {job}: {outcome.detail}")
    counts = Counter(outcome.verdict for outcome in outcomes)
    good = sum(counts[verdict] for verdict in GOOD)
    size = mean([outcome.size_ratio for outcome in outcomes], "instructions")
    size += mean([outcome.temporaries_ratio for outcome in outcomes], "temporaries")
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    print(f"{options.target}: {100 * good / len(jobs):.1f}% of {len(jobs)} jobs ({tally}){size}")
    wrong = len(jobs) - good - counts["refused"]
    raise SystemExit(wrong > 0 or 100 * good < options.at_least * len(jobs))


if __name__ == "__main__":
    main()
