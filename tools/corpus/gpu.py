#!/usr/bin/env python3
"""Compares and times a compiler's SPIR-V against DXC's on a GPU.

`pack` compiles, and `run` needs only gpudiff, so the two can be on different machines.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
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


def compare(folder: Path) -> dict[str, Any]:
    return gpudiff(folder, *(["--witness", "witness"] if (folder / "witness").exists() else []))


def measure(options: argparse.Namespace) -> None:
    folders = sorted(options.folder.iterdir())
    controls = [folder for folder in folders if folder.name.startswith(CONTROL)]
    shaders = [folder for folder in folders if folder not in controls]
    with ThreadPoolExecutor(options.processes) as pool:
        verdicts = dict(zip(shaders, pool.map(compare, shaders), strict=True))
    for folder, report in verdicts.items():
        if report["verdict"] != "same":
            print(folder.name, json.dumps(report), flush=True)
    tally = Counter(report["verdict"] for report in verdicts.values())
    print(dict(tally), flush=True)

    # Only a shader that is seen to compute something is worth timing.
    agreeing = [folder for folder in shaders if verdicts[folder]["verdict"] == "same"]
    timed = []
    for folder in controls + agreeing[:: max(1, len(agreeing) // options.timed)]:
        report = gpudiff(folder, "--time", "--seeds", "3")
        if report["verdict"] != "timed":
            print(folder.name, json.dumps(report), flush=True)
            continue
        time, creation = report["run"], report["creation"]["ratio"]
        print(
            f"{time['ratio']:.3f}x of {time['reference_ns'] / 1e3:7.0f} us, creation {creation:.2f}x",
            folder.name,
            flush=True,
        )
        if folder not in controls:
            timed.append((time["ratio"], creation))
    times, creations = zip(*timed, strict=True)
    print(f"{len(timed)} shaders: {geometric_mean(times):.3f}x the time, at worst {max(times):.3f}x;", end=" ")
    print(f"{geometric_mean(creations):.2f}x the time to create the pipeline")
    raise SystemExit(tally["same"] + tally["inconclusive"] < len(shaders))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    packing = commands.add_parser("pack", parents=[measuring_options(None)], add_help=False)
    packing.add_argument("--into", type=Path, required=True)
    packing.set_defaults(action=pack)
    running = commands.add_parser("run")
    running.add_argument("folder", type=Path)
    running.add_argument("--timed", type=int, default=60, help="time about this many of the shaders")
    running.add_argument("--processes", type=int, default=8, help="for comparing; timing uses one")
    running.set_defaults(action=measure)
    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
