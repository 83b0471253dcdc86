#!/usr/bin/env python3
"""Compares prismc's GLSL, MSL and WGSL with what DXC followed by SPIRV-Cross or naga gives.

Takes the vertex, pixel and compute jobs. Prints the jobs for which prismc gives no output or a wrong one, and how
much faster it is where both give one."""

from __future__ import annotations

import argparse
import os
import shlex
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from jobs import Job, load, run
from speed import seconds

EXTENSIONS = {"glsl": "glsl", "msl": "metal", "wgsl": "wgsl"}
STAGES = {"vs": "vert", "ps": "frag", "cs": "comp"}


@dataclass
class Case:
    job: Job
    language: str
    prismc: str
    folder: Path

    @property
    def ours(self) -> Path:
        return self.folder / f"ours.{EXTENSIONS[self.language]}"

    @property
    def flags(self) -> list[str]:
        return ["-T", self.job.profile, "-E", self.job.entry, *self.job.args]

    def our_command(self, output: Path) -> list[str]:
        return [self.prismc, self.job.file, "--source", "hlsl", "--dxc", shlex.join(self.flags), "-o", str(output)]

    def their_commands(self) -> list[list[str]]:
        spirv, text = str(self.folder / "theirs.spv"), str(self.folder / f"theirs.{EXTENSIONS[self.language]}")
        # naga refuses resources that share a binding, so it is given the shifts that the other measurements use.
        dxc = self.job.command("spirv", Path(spirv))
        if self.language != "wgsl":
            dxc = [*self.flags, "-spirv", "-Fo", spirv, self.job.file]
        second = {
            "glsl": ["spirv-cross", spirv, "--version", "450", "--output", text],
            "msl": ["spirv-cross", spirv, "--msl", "--msl-version", "30100", "--output", text],
            "wgsl": ["naga", spirv, text],
        }
        return [["dxc", *dxc, "-fspv-target-env=vulkan1.1"], second[self.language]]

    def invalidity(self, text: Path) -> str | None:
        checkers = {"glsl": ["glslang", "-S", STAGES[self.job.profile[:2]]], "wgsl": ["naga"]}
        status, output = run([*checkers[self.language], str(text)]) if self.language in checkers else (0, "")
        return output if status else None

    def judge(self) -> tuple[str, str]:
        has_reference = not any(run(command, self.job.root)[0] for command in self.their_commands())
        has_reference = has_reference and not self.invalidity(self.ours.with_stem("theirs"))
        status, output = run([*self.our_command(self.ours), "--diagnostics=short"], self.job.root)
        if status:
            return ("missing" if has_reference else "neither"), output
        if problem := self.invalidity(self.ours):
            return "invalid", problem
        return ("both" if has_reference else "only prismc"), ""

    def times(self) -> tuple[float, float]:
        theirs = sum(seconds(command, self.job.root) for command in self.their_commands())
        return theirs, seconds(self.our_command(self.ours), self.job.root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=Path, nargs="+")
    parser.add_argument("--with", dest="prismc", type=os.path.abspath, required=True, help="the path of prismc")
    parser.add_argument("--to", nargs="+", choices=list(EXTENSIONS), default=list(EXTENSIONS))
    parser.add_argument("--sample", type=int, help="take this many jobs, always the same ones")
    parser.add_argument("--time", action="store_true", help="on one core, with a process for each step")
    parser.add_argument("--verbose", action="store_true", help="also say why prismc fails where the others do")
    options = parser.parse_args()
    if options.time:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    jobs = [job for job in load(options.jobs, "spirv", options.sample) if job.profile[:2] in STAGES]
    faults = 0
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        for language in options.to:
            verdicts: Counter[str] = Counter()
            theirs = ours = 0.0
            for job in jobs:
                case = Case(job, language, options.prismc, Path(folder))
                verdict, reason = case.judge()
                verdicts[verdict] += 1
                if verdict in ("missing", "invalid") or (options.verbose and reason):
                    first = next((line for line in reason.splitlines() if "error: " in line.lower()[1:]), reason)
                    print(f"{verdict}: {language}: {job}: {' '.join(first.split())[:300]}", flush=True)
                if options.time and verdict == "both":
                    best = [min(side) for side in zip(*(case.times() for _ in range(2)), strict=True)]
                    theirs, ours = theirs + best[0], ours + best[1]
            faults += verdicts["missing"] + verdicts["invalid"]
            each = 1000 / max(verdicts["both"], 1)
            speed = f"; {theirs / ours:.1f}x, {ours * each:.2f} ms a job against {theirs * each:.2f}" if ours else ""
            print(f"{language}: {dict(verdicts.most_common())}{speed}", flush=True)
    raise SystemExit(faults > 0)


if __name__ == "__main__":
    main()
