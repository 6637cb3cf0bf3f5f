"""Grey images: a frame a file, or a frame a page."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageSequence

from tactiled.data.dataset import Dataset
from tactiled.data.options import DataOptions
from tactiled.data.readers import MAX_TAXELS
from tactiled.data.sources import Source
from tactiled.errors import DataError
from tactiled.inference import shape_text

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "PPM", "GIF", "WEBP")
#: JPEG leaves a grey picture's channels a few levels apart.
_GREY_SPREAD = 16


def read(source: Source, options: DataOptions) -> Iterator[Dataset]:
    with source.open() as file, Image.open(file, formats=_FORMATS) as image:
        for page in ImageSequence.Iterator(image):
            yield _read_page(page, options)


def _read_page(page: Image.Image, options: DataOptions) -> Dataset:
    if page.width * page.height > MAX_TAXELS:
        raise DataError(
            f"is {page.height}x{page.width}; a frame has at most 512x512 values. Use a pixel a taxel."
        )
    if page.mode in ("L", "F") or page.mode.startswith("I"):
        values = np.asarray(page, np.float32)
    else:
        colours = np.asarray(page.convert("RGB"), np.float32)
        if np.ptp(colours, axis=2).max() > _GREY_SPREAD:
            raise DataError(
                "is in colour, which does not say what each pressure was. Export it in grey, or as CSV."
            )
        values = colours.mean(axis=2)
    # The PNGs that `export` writes say what a level is worth, and stack their pads.
    values = values * np.float32(page.info.get("tactiled_step", 1))
    shape = options.shape or (int(page.info.get("tactiled_pads", 1)), -1, page.width)
    if options.shape and (shape[0] * shape[1], shape[2]) != values.shape:
        raise DataError(f"is {shape_text(values.shape)}, which --shape {shape_text(shape)} does not fit.")
    label, group, units = (page.info.get(f"tactiled_{key}") for key in ("label", "group", "units"))
    return Dataset(
        values.reshape(1, *shape), label and np.array([label]), group and np.array([group]), units=units
    )
