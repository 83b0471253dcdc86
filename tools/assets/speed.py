"""Times whole processes side by side, on large generated inputs or on the models and images in some folders."""

import json
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import images
import numpy as np  # type: ignore[import-not-found]
from models import EXTENSIONS

GRID, SIDE = 400, 2048


def measure(*command: str | Path) -> tuple[float, float]:
    """The least seconds of up to three runs, and the seconds of processor time in that run."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 and sum(wall for wall, _ in runs) < 1.5:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return min(runs)


def report(name: str, ours: tuple[float, float], theirs: tuple[float, float], more: str = "") -> None:
    ratios = f"{theirs[0] / ours[0]:5.1f}x, {theirs[1] / ours[1]:4.1f}x in processor time"
    print(f"{name:<28} {ours[0]:6.3f} s against {theirs[0]:6.3f} s: {ratios}{more}", flush=True)


def terrain() -> tuple[dict[str, images.Array], images.Array]:
    """The attributes of a grid's vertices, and its indices."""
    z, x = np.mgrid[: GRID + 1, : GRID + 1] / GRID
    y = np.sin(x * 23) * np.cos(z * 17) / 20
    normals = np.dstack([-np.gradient(y, axis=1) * GRID, np.ones_like(y), -np.gradient(y, axis=0) * GRID])
    corner = np.arange((GRID + 1) ** 2).reshape(GRID + 1, -1)[:-1, :-1]
    indices = corner.reshape(-1, 1) + np.array([0, GRID + 1, 1, 1, GRID + 1, GRID + 2])
    arrays = {"POSITION": np.dstack([x, y, z]), "TEXCOORD_0": np.dstack([x, z])}
    return {**arrays, "NORMAL": normals / np.linalg.norm(normals, axis=2, keepdims=True)}, indices.reshape(-1, 3)


def write_fbx(path: Path, arrays: dict[str, images.Array], triangles: images.Array) -> None:
    out = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))

    def value(item: int | str | images.Array) -> bytes:
        if isinstance(item, int):
            # The ids of objects, 1 and 2, and the root's, -1 here, have 64 bits.
            return struct.pack("<cq", b"L", max(item, 0)) if item in (-1, 1, 2) else struct.pack("<ci", b"I", item)
        if isinstance(item, str):
            return struct.pack("<cI", b"S", len(item)) + item.encode()
        kind = "d" if item.dtype.kind == "f" else "i"
        data = zlib.compress(item.astype(f"<{kind}").tobytes(), 1)
        return struct.pack("<c3I", kind.encode(), item.size, 1, len(data)) + data

    def record(name: str, values: list[images.Array], *children: images.Array) -> None:
        start, data = len(out), b"".join(map(value, values))
        out.extend(struct.pack("<3IB", 0, len(values), len(data), len(name)) + name.encode() + data)
        for child in children:
            record(*child)
        out.extend(bytes(13 if children else 0))
        struct.pack_into("<I", out, start, len(out))

    direct = [("MappingInformationType", ["ByVertice"]), ("ReferenceInformationType", ["Direct"])]
    layers = {"LayerElementNormal": ("Normals", [arrays["NORMAL"]]), "LayerElementUV": ("UV", [arrays["TEXCOORD_0"]])}
    geometry = [
        ("Vertices", [arrays["POSITION"]]),
        ("PolygonVertexIndex", [triangles ^ np.array([0, 0, -1])]),
        *((name, [0], *direct, data) for name, data in layers.items()),
        ("Layer", [0], *(("LayerElement", [], ("Type", [name]), ("TypedIndex", [0])) for name in layers)),
    ]
    record("FBXHeaderExtension", [], ("FBXVersion", [7400]))
    model = ("Model", [2, "Terrain\0\1Model", "Mesh"], ("Version", [232]))
    record("Objects", [], ("Geometry", [1, "\0\1Geometry", "Mesh"], *geometry), model)
    record("Connections", [], ("C", ["OO", 2, -1]), ("C", ["OO", 1, 2]))
    path.write_bytes(out + bytes(176))


def write_glb(path: Path, arrays: dict[str, images.Array], indices: images.Array) -> None:
    data, accessors = b"", []
    views: list[dict[str, int]] = []
    for array in [*(array.astype("<f4") for array in arrays.values()), indices.astype("<u4").reshape(-1, 1)]:
        lanes, component = array.shape[-1], 5126 if array.dtype.kind == "f" else 5125
        kind = "SCALAR" if lanes == 1 else f"VEC{lanes}"
        accessors.append({"bufferView": len(views), "componentType": component, "type": kind})
        accessors[-1]["count"] = array.size // lanes
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        data += array.tobytes()
    primitive = {"attributes": {name: index for index, name in enumerate(arrays)}, "indices": len(arrays)}
    scene = {"scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "meshes": [{"primitives": [primitive]}]}
    storage = {"accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(data)}]}
    text = json.dumps({"asset": {"version": "2.0"}, **scene, **storage}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def generate(folder: Path) -> None:
    arrays, triangles = terrain()
    write_fbx(folder / "terrain.fbx", arrays, triangles)
    write_glb(folder / "terrain.glb", arrays, triangles)
    del arrays["NORMAL"]
    write_glb(folder / "terrain-no-normals.glb", arrays, triangles)
    for name, form in (("terrain.obj", "-fobj"), ("terrain-text.fbx", "-ffbxa")):
        export = ["assimp", "export", "terrain.glb", name, form, "-jiv"]
        subprocess.run(export, cwd=folder, check=True, capture_output=True)
    # Noise with a photograph's spectrum: mostly brightness, with some colour, and soft-edged alpha.
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(SIDE), np.fft.fftfreq(SIDE))) + 2 / SIDE
    white = np.random.default_rng(1).normal(size=(5, SIDE, SIDE))
    noise = np.fft.irfft2(np.fft.rfft2(white) / frequency**1.2).transpose(1, 2, 0)
    noise = (noise - noise.mean(axis=(0, 1))) / noise.std(axis=(0, 1))
    colour = 128 + 45 * noise[..., 4:] + 18 * noise[..., :3]
    images.write(folder / "clouds.png", np.dstack([colour, 170 + 90 * noise[..., 3]]))
    # Grey is the hardest case, since the reference's weighting towards green then costs it nothing.
    images.write(folder / "grey.png", colour[..., [1, 1, 1]])


def time_image(prismc: str, path: Path, scratch: Path) -> None:
    source, ours, theirs = images.read(path), scratch / "ours.dds", scratch / "theirs.dds"
    if source is None or source.shape[2] < 3:
        return
    for name, channels in (("bc1", 3), ("bc3", source.shape[2])):
        flags = ["--format", name, "--usage", "colour"]
        times = measure(prismc, "cook", path, "-o", ours, *flags), measure("nvcompress", f"-{name}", path, theirs)
        decoded = (images.read(file) for file in (ours, theirs))
        a, b = (images.psnr(each[..., :channels], source[..., :channels]) for each in decoded if each is not None)
        report(f"{path.name} {name}", *times, f"; PSNR {a:.2f} against {b:.2f} dB")


def main(prismc: str, *folders: str) -> None:
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as scratch:
        if not folders:
            generate(Path(inputs))
        for path in sorted(path for folder in folders or [inputs] for path in Path(folder).rglob("*")):
            if path.suffix.lower() in EXTENSIONS:
                report(path.name, measure(prismc, "inspect", path), measure("assimp-facts", path))
            elif path.suffix.lower() in (".png", ".tga"):
                time_image(prismc, path, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
