"""Reads every kind of DDS file with OpenImageIO, and checks that KTX2 holds the same pixels."""

import itertools
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import images
import numpy as np  # type: ignore[import-not-found]

SIDE, LEVELS = 16, 5
# By format: the channels that it keeps, its least PSNR, and its VkFormat when linear and when sRGB.
FORMATS = {
    "rgba8": (4, 50, 37, 43),
    "rgb8": (3, 50, 23, 29),
    "bgra8": (4, 50, 44, 50),
    "rgba16f": (4, 50, 97, 0),
    "dxt1": (3, 30, 133, 134),
    "dxt5": (4, 30, 137, 138),
    "bc4": (1, 40, 139, 0),
    "bc5": (2, 40, 141, 0),
    "bc7": (4, 35, 145, 146),
}
TILES = {"2d": 1, "cube": 6, "3d": SIDE}


def cook(prismc: str, folder: Path, name: str, kind: str, usage: str) -> list[images.Array]:
    """Returns the levels of the KTX2 file, each by face, after checking its header and that the DDS file has them."""
    for output in ("out.dds", "out.ktx2"):
        flags = ["--format", name, "--kind", kind, "--usage", usage]
        subprocess.run([prismc, "cook", "in.png", "-o", output, *flags], cwd=folder, check=True, capture_output=True)
    whole = (folder / "out.ktx2").read_bytes()
    vulkan_format, _, width, _, depth, layers, faces, count = struct.unpack_from("<8I", whole, 12)
    assert vulkan_format == FORMATS[name][3 if usage == "colour" else 2], "the format"
    assert (width, depth, layers, faces) == (SIDE, SIDE * (kind == "3d"), 0, 6 if kind == "cube" else 1), "the shape"
    index = struct.iter_unpack("<3Q", whole[80 : 80 + 24 * count])
    levels = [np.frombuffer(whole, np.uint8, length, offset).reshape(faces, -1) for offset, length, _ in index]
    data = np.hstack(levels)
    if name == "rgb8":
        data = np.insert(data.reshape(-1, 3), 3, 255, axis=1)
    assert (folder / "out.dds").read_bytes().endswith(data.tobytes()), "the bytes"
    return levels


def check(prismc: str, folder: Path, name: str, kind: str, usage: str) -> None:
    channels, least_psnr, _, _ = FORMATS[name]
    y, x = np.mgrid[: SIDE * TILES[kind], :SIDE]
    tile, y = y // SIDE, y % SIDE
    source = np.dstack([40 + 5 * x + 8 * tile, 200 - 4 * x - y, 30 + 2 * y + 9 * tile, 255 - 3 * x])
    images.write(folder / "in.png", source)

    # OpenImageIO misreads volumes and the mips of cubes, and lacks half floats. So it decodes the tiles as one 2D
    # texture, whose bytes the faces or slices must then equal.
    strip = cook(prismc, folder, name, "2d", usage)[0]
    is_half = name == "rgba16f"
    top = strip.view("<f2").astype(float).reshape(source.shape) * 255 if is_half else images.read(folder / "out.dds")
    assert top is not None and images.psnr(top[..., :channels], source[..., :channels]) > least_psnr, "the pixels"
    levels = cook(prismc, folder, name, kind, usage)
    assert len(levels) == LEVELS and levels[0].tobytes() == strip.tobytes(), "the faces or slices"
    if not is_half and kind == "cube":
        assert np.array_equal(images.read(folder / "out.dds"), top), "the faces"
    if not is_half and kind == "2d":
        last = images.read(folder / "out.dds", LEVELS - 1)
        assert last is not None, "the levels"
        assert np.abs(last[0, 0, :channels] - source.mean(axis=(0, 1))[:channels]).max() < 8, "the smallest level"


def main(prismc: str) -> None:
    cases = itertools.product(FORMATS, TILES, ("data", "colour"))
    valid = [case for case in cases if case[2] == "data" or FORMATS[case[0]][3]]
    with tempfile.TemporaryDirectory() as folder:
        for case in valid:
            try:
                check(str(Path(prismc).absolute()), Path(folder), *case)
            except AssertionError as failure:
                sys.exit(f"{' '.join(case)}: wrong: {failure}")
    print(f"{len(valid)} textures read as expected, each as DDS and as KTX2")


if __name__ == "__main__":
    main(*sys.argv[1:])
