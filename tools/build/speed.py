#!/usr/bin/env python3
"""Times `prismc build` on the example project against DXC and Ninja, and `prismc watch` from a save to its output.

Needs `ninja` and the reference `dxc` (see ../references/README.md) on the path.
"""

import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/project"
MATERIAL = "assets/shaders/material.hlsl"
SHIFTS = [word for kind, by in (("b", 0), ("t", 16), ("s", 48)) for word in (f"-fvk-{kind}-shift", str(by), "all")]
TARGET_FLAGS = {"vulkan": ["-spirv", *SHIFTS], "d3d12": []}
CORES = sorted(os.sched_getaffinity(0))


@dataclass
class Cost:
    seconds: float
    megabytes: float


@dataclass
class Step:
    macros: list[str]
    output: str
    digest: str


def measure(command: Sequence[str], cores: Sequence[int] = CORES) -> Cost:
    """Runs the command on these cores."""
    os.sched_setaffinity(0, cores)
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    os.sched_setaffinity(0, CORES)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"`{shlex.join(command)}` failed")
    return Cost(seconds, usage.ru_maxrss / 1024)


class Project:
    """The example, copied into the working directory."""

    def __init__(self, prismc: str, backend: str) -> None:
        self.prismc, self.backend, self.builds = prismc, backend, 0
        shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)

    def command(self, verb: str, *flags: str) -> list[str]:
        folders = [f"--out=out{self.builds}", f"--cache=cache{self.builds}", "--remote="]
        return [self.prismc, verb, f"--backend={self.backend}", *folders, *flags]

    def clean_build(self, *flags: str, cores: Sequence[int] = CORES) -> Cost:
        """Into a new folder, with an empty cache."""
        self.builds += 1
        os.sync()
        return measure(self.command("build", *flags), cores)

    def pixel_steps(self) -> list[Step]:
        listing = subprocess.run(self.command("build", "--list"), check=True, capture_output=True).stdout
        records = [json.loads(line) for line in listing.splitlines()]
        steps = [Step(it["macros"].split(), it["outputs"][0]["path"], it["outputs"][0]["hash"]) for it in records]
        return [step for step in steps if "pixel_main" in step.output]

    def dxc_flags(self, step: Step, output: str) -> list[str]:
        defines = [f"-D{macro}" for macro in step.macros]
        return [MATERIAL, "-T", "ps_6_0", "-E", "pixel_main", *TARGET_FLAGS[self.backend], *defines, "-Fo", output]


def dxc_seconds(project: Project, steps: list[Step], sample: int) -> float:
    """What DXC would need for every step with a process on each core, from a random sample."""
    chosen = random.Random(1).sample(steps, sample)
    commands = [["dxc", *project.dxc_flags(step, f"dxc{index}.bin")] for index, step in enumerate(chosen)]
    subprocess.run(commands[0], check=True)
    started = time.perf_counter()
    with ThreadPoolExecutor(len(CORES)) as pool:
        list(pool.map(subprocess.check_call, commands))
    return (time.perf_counter() - started) * len(steps) / sample


def idle_milliseconds(project: Project, steps: list[Step]) -> tuple[float, float]:
    """A build with nothing to do, by prismc and by Ninja. Ninja's edges copy a depfile rather than compile."""
    Path("includes.d").write_text(f"x: {MATERIAL} assets/shaders/brdf.hlsli assets/shaders/scene.hlsli\n")
    rules = ["rule compile", "  command = : $flags >$out; cp includes.d $out.d", "  depfile = $out.d", "  deps = gcc"]
    for step in steps:
        flags = " ".join(f"-D{macro}" for macro in step.macros)
        rules += [f"build ninja/{step.output}: compile {MATERIAL}", f"  flags = {flags}"]
    Path("build.ninja").write_text("\n".join(rules) + "\n")
    measure(["ninja"])
    if b"no work to do" not in subprocess.run(["ninja"], check=True, capture_output=True).stdout:
        raise SystemExit("Ninja is not up to date")
    runs = [(measure(project.command("build")).seconds, measure(["ninja"]).seconds) for _ in range(15)]
    ours, ninja = zip(*runs, strict=True)
    return statistics.median(ours) * 1000, statistics.median(ninja) * 1000


def watch_milliseconds(project: Project) -> list[float]:
    """From saving the sky's shader by rename to the event for its new output."""
    sky, draft = Path("assets/shaders/sky.hlsl"), Path("assets/shaders/.sky.tmp")
    text, times = sky.read_text(), []
    with subprocess.Popen(project.command("watch"), stdout=subprocess.PIPE) as watcher:

        def wait_for(event: str) -> None:
            assert watcher.stdout
            next(line for line in watcher.stdout if json.loads(line)["event"] == event)

        try:
            for edit in range(15):
                wait_for("finished")
                time.sleep(0.1)
                draft.write_text(text.replace("* 8", f"* {9 + edit}"))
                started = time.perf_counter()
                draft.replace(sky)
                wait_for("written")
                times.append((time.perf_counter() - started) * 1000)
        finally:
            watcher.terminate()
    return times


def report(project: Project, sample: int, is_large: bool) -> None:
    one_core, pack, files = (
        project.clean_build(cores=CORES[:1]),
        project.clean_build("--format=pack"),
        project.clean_build(),
    )
    steps = project.pixel_steps()
    dxc = dxc_seconds(project, steps, sample)
    print(f"{len(steps)} permutations for {project.backend}, {len({step.digest for step in steps})} distinct")
    print(f"DXC on {len(CORES)} cores: {dxc:.0f} s, from {sample} compiles")
    for name, cost in (("files", files), ("a pack", pack)):
        print(f"clean build to {name}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB, {dxc / cost.seconds:.0f}x DXC")
    print(f"to files on one core: {one_core.seconds:.2f} s, so {one_core.seconds / files.seconds:.2f}x on {len(CORES)}")
    ours, ninja = idle_milliseconds(project, steps)
    print(f"nothing to do: {ours:.1f} ms, and Ninja {ninja:.1f} ms")
    times = watch_milliseconds(project)
    print(f"watch, save to output: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")
    if is_large:
        manifest = Path("prismc.toml")
        more_axes = "[shader.axes]\nSHEEN = [0, 1]\nTONE_MAP = [0, 1, 2, 3, 4]"
        manifest.write_text(manifest.read_text().replace("[shader.axes]", more_axes))
        for name, flags, small in (("files", [], files), ("a pack", ["--format=pack"], pack)):
            cost = project.clean_build(*flags)
            growth = f"{cost.seconds / small.seconds:.1f}x the time"
            print(f"{len(project.pixel_steps())} to {name}: {cost.seconds:.1f} s, {growth}, {cost.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prismc", type=Path, help="an optimised prismc, with prismc-tools beside it")
    parser.add_argument("--backend", choices=TARGET_FLAGS, default="vulkan")
    parser.add_argument("--sample", type=int, default=60, help="how many permutations DXC compiles")
    parser.add_argument("--large", action="store_true", help="also build ten times as many; needs 8 GB of disk")
    arguments = parser.parse_args()
    prismc = str(arguments.prismc.resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        report(Project(prismc, arguments.backend), arguments.sample, arguments.large)


if __name__ == "__main__":
    main()
