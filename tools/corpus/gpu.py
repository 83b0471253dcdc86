#!/usr/bin/env python3
"""Compares and times a compiler's SPIR-V against DXC's on a GPU.

`pack` compiles, and `run` needs only gpudiff, so the two can be on different machines.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from jobs import Job, load, measuring_options, run

TIMED_STAGES = ("vs", "ps", "cs")
CONTROL = "control-"


def build(folder: Path, builds: dict[str, tuple[list[str], Job]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (compiler, job) in builds.items():
        run([*compiler, *job.command("spirv", folder / name)], job.root)


def pack(options: argparse.Namespace) -> None:
    into = options.into.resolve()
    for job in load(options.jobs, "spirv", options.sample):
        if job.profile.startswith(TIMED_STAGES):
            compilers = {"theirs": ["dxc"], "witness": ["dxc", "-O0"], "ours": options.compiler}
            build(into / re.sub(r"\W+", "_", str(job)), {name: (by, job) for name, by in compilers.items()})
    for stage in TIMED_STAGES:
        job = Job(str(Path(__file__).parent), "control.hlsl", stage, f"{stage}_6_0", ["-DLIGHTS=20"])
        build(
            into / (CONTROL + stage), {"theirs": (["dxc"], job), "ours": (["dxc"], replace(job, args=["-DLIGHTS=22"]))}
        )


def gpudiff(folder: Path, *flags: str) -> dict[str, Any]:
    output = run(["gpudiff", "theirs", "ours", *flags], str(folder))[1]
    reports = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    return next(reports, {"verdict": "error", "reason": output.strip()})


def measure(options: argparse.Namespace) -> None:
    tally: Counter[str] = Counter()
    timed = []
    for folder in sorted(options.folder.iterdir()):
        is_control = folder.name.startswith(CONTROL)
        if not is_control:
            report = gpudiff(folder, *(["--witness", "witness"] if (folder / "witness").exists() else []))
            tally[report["verdict"]] += 1
        # Only a shader that is seen to compute something is worth timing.
        if is_control or report["verdict"] == "same":
            report = gpudiff(folder, "--time", "--seeds", "3")
        if report["verdict"] != "timed":
            print(folder.name, json.dumps(report), flush=True)
            continue
        ratio, micros, creation = (
            report["run"]["ratio"],
            report["run"]["reference_ns"] / 1e3,
            report["creation"]["ratio"],
        )
        print(f"{ratio:.3f}x of {micros:7.0f} us, creation {creation:.2f}x  {folder.name}", flush=True)
        if not is_control:
            timed.append((ratio, creation))
    print(dict(tally))
    times, creations = zip(*timed, strict=True)
    print(f"{len(timed)} shaders: {geometric_mean(times):.3f}x the time, at worst {max(times):.3f}x;", end=" ")
    print(f"{geometric_mean(creations):.2f}x the time to create the pipeline")
    raise SystemExit(tally["same"] + tally["inconclusive"] < tally.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    packing = commands.add_parser("pack", parents=[measuring_options(None)], add_help=False)
    packing.add_argument("--into", type=Path, required=True)
    packing.set_defaults(action=pack)
    running = commands.add_parser("run")
    running.add_argument("folder", type=Path)
    running.set_defaults(action=measure)
    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
