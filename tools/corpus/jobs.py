"""A job is one entry point of one shader file, with the flags that a reference compiler accepts."""

from __future__ import annotations

import argparse
import json
import random
import shlex
import subprocess
from dataclasses import asdict, dataclass, field
from pathlib import Path

TARGETS = ("spirv", "dxil", "dxbc")

# Keeps b0, t0, u0 and s0 apart, which DXC otherwise maps to one Vulkan binding.
_SHIFTS = [
    word for kind, by in zip("btus", (0, 100, 200, 300), strict=True) for word in (f"-fvk-{kind}-shift", str(by), "all")
]


@dataclass
class Job:
    root: str
    file: str
    entry: str
    profile: str
    args: list[str]
    targets: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{Path(self.root).name}/{self.file}:{self.entry}"

    def command(self, target: str, output: Path) -> list[str]:
        """The arguments for dxc (spirv, dxil) or fxc (dxbc), to be run in `root`."""
        profile, args = self.profile, self.args
        if target == "dxbc":
            profile = profile[:2] + "_5_0"
            args = [a for a in args if a.startswith(("-D", "-I", "-Zp"))]
        elif target == "spirv":
            shifted = any(a.endswith("-shift") for a in args)
            args = [*args, "-spirv", "-fspv-target-env=vulkan1.3", *([] if shifted else _SHIFTS)]
        else:
            args = [a for a in args if not a.startswith("-fvk-")]
        entry = ["-E", self.entry] if self.entry else []
        return ["-T", profile, *entry, *args, "-Fo", str(output), self.file]


def reference(target: str) -> str:
    return "fxc" if target == "dxbc" else "dxc"


def run(command: list[str], cwd: str | None = None, limit: float = 120) -> tuple[int, str]:
    """Exit status and output; a command that overruns `limit` seconds gets status 124."""
    try:
        done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=limit, check=False)
    except subprocess.TimeoutExpired:
        return 124, "error: timed out"
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


def load(paths: list[Path], target: str, sample: int | None = None) -> list[Job]:
    jobs = [Job(**json.loads(line)) for path in paths for line in path.read_text().splitlines()]
    jobs = [job for job in jobs if target in job.targets]
    if not jobs:
        raise SystemExit(f"no {target} jobs in {' '.join(map(str, paths))}")
    if sample and sample < len(jobs):
        jobs = [jobs[i] for i in sorted(random.Random(0).sample(range(len(jobs)), sample))]
    return jobs


def dump(job: Job) -> str:
    return json.dumps(asdict(job))


def measuring_options(description: str | None) -> argparse.ArgumentParser:
    """The options that every measurement takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("jobs", type=Path, nargs="+")
    parser.add_argument("--with", dest="compiler", type=shlex.split, required=True, help="e.g. '/path/to/prismc dxc'")
    parser.add_argument("--target", choices=TARGETS, default="spirv")
    parser.add_argument("--sample", type=int, help="take this many jobs, always the same ones")
    return parser
