#!/usr/bin/env python3
"""Times a compiler against the reference on the same jobs, on one core, and prints the ratios."""

from __future__ import annotations

import contextlib
import math
import os
import shlex
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from jobs import Job, load, measuring_options, reference, run


def seconds(command: list[str], cwd: str) -> float:
    """Spawns directly: `subprocess` costs as much as a fast compile."""
    program, environment = shutil.which(command[0]) or command[0], dict(os.environ)
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    with contextlib.chdir(cwd):
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(program, command, environment, file_actions=silence), 0)
        took = time.perf_counter() - start
    if status:
        raise SystemExit(f"failed: {shlex.join(command)}")
    return took


def one_process_each(compiler: list[str], jobs: list[Job], target: str, scratch: Path) -> float:
    return sum(seconds([*compiler, *job.command(target, scratch / "out")], job.root) for job in jobs)


def one_process(compiler: list[str], jobs: list[Job], target: str, scratch: Path) -> float:
    outputs = [scratch / f"{number}.out" for number in range(len(jobs))]
    for output in outputs:
        output.unlink(missing_ok=True)
    batch = scratch / "batch"
    batch.write_text(
        "".join(shlex.join(job.command(target, out)) + "\n" for job, out in zip(jobs, outputs, strict=True))
    )
    took = seconds([*compiler, "--batch", str(batch)], jobs[0].root)
    if not all(output.exists() for output in outputs):
        raise SystemExit(f"{compiler[0]} did not write every output")
    return took


def main() -> None:
    parser = measuring_options(__doc__)
    parser.add_argument("--mode", choices=("batch", "process"), default="batch")
    parser.add_argument("--runs", type=int, default=3, help="the fastest run of each side counts")
    parser.add_argument("--at-least", type=float, default=0, help="fail below this geometric mean")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    measure = one_process if options.mode == "batch" else one_process_each
    sides = ([reference(options.target)], options.compiler)

    by_root: dict[str, list[Job]] = defaultdict(list)
    for job in load(options.jobs, options.target, options.sample):
        by_root[job.root].append(job)
    ratios, timed, total = [], 0, 0
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        scratch = Path(folder)
        for root, offered in by_root.items():
            jobs = [j for j in offered if not run([*sides[1], *j.command(options.target, scratch / "out")], root)[0]]
            timed, total = timed + len(jobs), total + len(offered)
            if not jobs:
                continue
            runs = [[measure(side, jobs, options.target, scratch) for side in sides] for _ in range(options.runs)]
            theirs, ours = (min(side) * 1000 / len(jobs) for side in zip(*runs, strict=True))
            ratios.append(theirs / ours)
            print(
                f"{theirs / ours:6.1f}x  {theirs:8.2f} ms against {ours:7.3f} ms a job  {len(jobs)}/{len(offered)} jobs  {root}"
            )
    mean = math.prod(ratios) ** (1 / len(ratios)) if ratios else 0
    print(
        f"{options.target}, {options.mode}: {mean:.1f}x {sides[0][0]} (geometric mean; {timed} of {total} jobs compile)"
    )
    raise SystemExit(mean < options.at_least or timed < 0.9 * total)


if __name__ == "__main__":
    main()
