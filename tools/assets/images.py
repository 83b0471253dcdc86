"""Images as arrays of rows, through OpenImageIO."""

from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found]
import OpenImageIO as oiio  # type: ignore[import-not-found]

Array = Any
PLAIN_ALPHA = "oiio:UnassociatedAlpha"


def write(path: Path, texels: Array) -> None:
    spec = oiio.ImageSpec(texels.shape[1], texels.shape[0], texels.shape[2], "uint8")
    spec[PLAIN_ALPHA] = 1
    output = oiio.ImageOutput.create(str(path))
    packed = np.ascontiguousarray(texels.clip(0, 255), np.uint8)
    assert output.open(str(path), spec) and output.write_image(packed) and output.close(), output.geterror()


def read(path: Path, level: int = 0) -> Array | None:
    """From 0 to 255, with faces or slices below one another. None past the last level."""
    config = oiio.ImageSpec()
    config[PLAIN_ALPHA] = 1
    source = oiio.ImageInput.open(str(path), config)
    assert source, oiio.geterror()
    if not source.seek_subimage(0, level):
        return None
    texels = source.read_image(0, level, 0, source.spec().nchannels, "float")
    assert texels is not None, source.geterror()
    return texels.reshape(-1, *texels.shape[-2:]) * 255.0


def psnr(a: Array, b: Array) -> float:
    return float(10 * np.log10(255**2 / max(np.mean(np.square(a - b), dtype=float), 1e-9)))
