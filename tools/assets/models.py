"""Checks that the models in some folders import as they do in Assimp. Fails if one differs or crashes."""

import math
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

EXTENSIONS = {".gltf", ".glb", ".fbx", ".obj"}
# Of the model's size.
TOLERANCE = 1e-3


@dataclass
class Facts:
    triangles: int
    bones: int
    bounds: list[float]
    clips: list[float]


def read_facts(command: list[str]) -> Facts | str:
    """The facts that a command prints, or why it refuses."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        cause = done.stderr.strip().rsplit("\n", 1)[-1]
        return cause if done.returncode == 1 else f"CRASH ({done.returncode}) {cause}"
    lines = dict(re.findall(r"^  (\w+): (.*)$", done.stdout, re.MULTILINE))
    bounds = [float(word) for word in lines.get("bounds", "").split() if word not in ("to", "none")]
    clips = [float(seconds) for seconds in re.findall(r'^    ".*": (\S+) s,', done.stdout, re.MULTILINE)]
    return Facts(int(lines["triangles"]), int(lines.get("bones", 0)), bounds, clips)


def agree(ours: Facts | str, theirs: Facts | str) -> bool:
    if isinstance(ours, str) or isinstance(theirs, str):
        return False

    def close(a: list[float], b: list[float], tolerance: float) -> bool:
        return len(a) == len(b) and all(abs(x - y) <= tolerance for x, y in zip(a, b, strict=True))

    size = math.dist(theirs.bounds[:3], theirs.bounds[3:])
    return (
        (ours.triangles, ours.bones) == (theirs.triangles, theirs.bones)
        and close(ours.bounds, theirs.bounds, TOLERANCE * size)
        and close(sorted(ours.clips), sorted(theirs.clips), 1e-3)
    )


def judge(prismc: str, path: Path) -> tuple[str, str]:
    ours, theirs = read_facts([prismc, "inspect", str(path)]), read_facts(["assimp-facts", str(path)])
    if isinstance(ours, str):
        return "FAILED" if "CRASH" in ours else "both refuse" if isinstance(theirs, str) else "only Assimp reads", ours
    if isinstance(theirs, str) or theirs.triangles == 0 < ours.triangles:
        return "only prismc reads", str(theirs)
    if agree(ours, theirs) and ours.clips:
        middle = str(ours.clips[0] / 2)
        ours = read_facts([prismc, "inspect", str(path), "--time", middle])
        theirs = read_facts(["assimp-facts", str(path), middle])
    return ("agree", "") if agree(ours, theirs) else ("FAILED", f"\n  prismc {ours}\n  Assimp {theirs}")


def main(prismc: str, *folders: str) -> bool:
    verdicts: Counter[str] = Counter()
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*")):
        if path.suffix.lower() in EXTENSIONS:
            verdict, detail = judge(prismc, path)
            verdicts[verdict] += 1
            if detail:
                print(f"{verdict}: {path}: {detail}")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return "agree" in verdicts and "FAILED" not in verdicts


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
