#!/usr/bin/env python3
"""Prints a job (JSON Lines) for each entry point under a folder that DXC or FXC accepts."""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jobs import TARGETS, Job, dump, reference, run

SUFFIXES = [
    ".hlsl",
    ".fx",
    ".vert",
    ".frag",
    ".comp",
    ".geom",
    ".tesc",
    ".tese",
    ".mesh",
    ".task",
    ".rgen",
    ".rmiss",
    ".rchit",
]
FUNCTION = re.compile(
    r"(?P<attrs>(?:\[.*\]\s*)*)(?P<returns>[\w\s<>,:]+?)\s+(?P<name>\w+)\s*\((?P<rest>.*)$", re.DOTALL
)
STAGE_BY_ATTRIBUTE = [
    ("patchconstantfunc", "hs"),
    ("maxvertexcount", "gs"),
    ("outputtopology", "ms"),
    ("domain", "ds"),
    ("numthreads", "cs"),
]


def top_level_blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each outermost braced block, with the text that introduces it."""
    text = re.sub(r"^\s*#.*$", "", text, flags=re.MULTILINE)
    depth = start = opened = 0
    for token in re.finditer(r'"[^"\n]*"|[{};]', text):
        if token[0] == "{":
            opened = token.start() if depth == 0 else opened
            depth += 1
        elif token[0] == "}":
            depth -= 1
            if depth == 0:
                yield text[start:opened].strip(), text[opened : token.end()]
        if depth == 0 and token[0] in "};":
            start = token.end()


def entry_points(text: str) -> Iterator[tuple[str, str]]:
    """(name, stage) of each function that looks like an entry point; ("", "lib") for ray tracing."""
    if re.search(r'\[\s*shader\s*\(\s*"(raygeneration|miss|closesthit|anyhit|intersection|callable)', text):
        yield "", "lib"
    structs: dict[str, str] = {}
    for head, body in top_level_blocks(text):
        if struct := re.match(r"struct\s+(\w+)", head):
            structs[struct[1]] = body
        elif function := FUNCTION.match(head):
            name, attrs = function["name"], function["attrs"].lower()
            if name != "main" and len(re.findall(rf"\b{name}\s*\(", text)) > 1 and not attrs:
                continue
            stage = next((s for word, s in STAGE_BY_ATTRIBUTE if re.search(rf"\[\s*{word}\b", attrs)), None)
            if stage:
                yield name, "as" if stage == "cs" and "DispatchMesh" in body else stage
                continue
            params, _, semantic = function["rest"].rpartition(")")
            outputs = " ".join([function["returns"], semantic, *re.findall(r"\b(?:in)?out\b[^,]*", params)])
            outputs, inputs = (s + "".join(structs.get(w, "") for w in s.split()) for s in (outputs, params))
            if re.search(r":\s*SV_(Target|Depth|Coverage)", outputs, re.IGNORECASE):
                yield name, "ps"
            elif re.search(r":\s*\w", outputs):
                yield name, "vs"
            elif name == "main" or re.search(r":\s*SV_Position", inputs, re.IGNORECASE):
                yield name, "ps"


def jobs_in(root: Path, file: Path, model: str, args: list[str], targets: list[str]) -> list[Job]:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out"
        flags = [a for a in args if a.startswith(("-D", "-I"))]
        if run(["dxc", "-T", f"cs_{model}", "-P", "-Fi", str(output), *flags, str(file)], str(root))[0]:
            return []
        found = []
        for entry, stage in entry_points(output.read_text(errors="replace")):
            for year in ("2021", "2018"):
                job = Job(str(root), str(file), entry, f"{stage}_{model}", [*args, "-HV", year])
                job.targets = [t for t in targets if not run([reference(t), *job.command(t, output)], job.root)[0]]
                if set(job.targets) - {"dxbc"} or targets == ["dxbc"]:
                    break
            found += [job] if job.targets else []
        return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Flags after -- go to the compiler; write -Ipath, -DX."
    )
    parser.add_argument("root", type=Path)
    parser.add_argument("--targets", default="spirv,dxil", help=f"from {','.join(TARGETS)}")
    parser.add_argument("--model", default="6_5", help="for DXC; vkd3d runs DXIL up to 6_5")
    parser.add_argument("--match", default="", help="a regular expression that relative paths must contain")
    own, _, flags = "\0".join(sys.argv[1:]).partition("\0--\0")
    options = parser.parse_args(own.split("\0"))
    root, args = options.root.resolve(), flags.split("\0") if flags else []
    files = sorted(p.relative_to(root) for p in root.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
    files = [file for file in files if re.search(options.match, str(file))]
    targets = options.targets.split(",")
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(lambda file: jobs_in(root, file, options.model, args, targets), files):
            for job in found:
                print(dump(job), flush=True)


if __name__ == "__main__":
    main()
