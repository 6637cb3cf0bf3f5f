"""Opens each kind of array file as a dictionary of arrays, read in slices where the format allows."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, Protocol

import numpy as np

from tactiled.errors import DataError


class Array(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def __getitem__(self, rows: Any, /) -> Any: ...


class NpyArray:
    """An NPY stream, read a slice at a time. NumPy itself would read an NPZ's member whole."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        form = np.lib.format
        header = form.read_array_header_1_0 if form.read_magic(file) == (1, 0) else form.read_array_header_2_0
        self.shape, self._fortran, self.dtype = header(file)
        self._start = file.tell()

    def __getitem__(self, rows: Any) -> Any:
        if self.dtype.hasobject:
            raise DataError(
                f"its array {self._name!r} holds pickled objects, which are unsafe to read. Save text with "
                "numpy.array(labels, dtype=str), and frames as one array of one shape."
            )
        if self._fortran or not isinstance(rows, slice):
            self._file.seek(0)
            return np.lib.format.read_array(self._file)[rows]
        start, stop, _ = rows.indices(self.shape[0])
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        self._file.seek(self._start + start * row_bytes)
        data = self._file.read((stop - start) * row_bytes)
        return np.frombuffer(data, self.dtype).reshape(stop - start, *self.shape[1:])

    def in_row_order(self) -> Array:
        return self[()] if self._fortran else self


@contextmanager
def open_arrays(file: IO[bytes], suffix: str) -> Iterator[dict[str, Array]]:
    start = file.read(520)
    file.seek(0)
    with ExitStack() as closing:
        if start.startswith(b"\x93NUMPY"):
            yield {"frames": NpyArray(file, "frames").in_row_order()}
        elif suffix in (".npz", ".npy"):
            archive = closing.enter_context(zipfile.ZipFile(file))
            names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
            members = {name: closing.enter_context(archive.open(f"{name}.npy")) for name in names}
            yield {name: NpyArray(member, name).in_row_order() for name, member in members.items()}
        elif suffix == ".mat" and b"\x89HDF" not in (start[:4], start[512:516]):
            from scipy.io import loadmat

            yield dict(_matlab_variables(loadmat(file, simplify_cells=True)))
        else:
            import h5py

            yield _hdf5_arrays(closing.enter_context(h5py.File(file)))


def _matlab_variables(struct: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _matlab_variables(value, f"{prefix}{name}/")
        elif not name.startswith("__"):
            array = np.asarray(value)
            if array.dtype == object and array.size and len({np.shape(cell) for cell in array.flat}) == 1:
                array = np.array(list(array.flat))
            yield prefix + name, array


def _hdf5_arrays(file: Any) -> dict[str, Array]:
    import h5py

    arrays: dict[str, Array] = {}

    def visit(name: str, item: Any) -> None:
        if not isinstance(item, h5py.Dataset) or name.startswith("#") or item.shape is None:
            return
        if item.external or item.is_virtual:
            raise DataError(f"its array {name!r} lies in other files. Save it as one self-contained file.")
        arrays[name] = _from_matlab(item) if "MATLAB_class" in item.attrs else item
        if "units" in item.attrs and item.ndim > 1:
            arrays.setdefault("units", np.asarray(item.attrs["units"]))

    file.visititems(visit)
    if "units" in file.attrs:
        arrays.setdefault("units", np.asarray(file.attrs["units"]))
    return arrays


def _from_matlab(item: Any) -> np.ndarray:
    """MATLAB 7.3 files are HDF5 with the axes reversed, text as UTF-16 codes, and cells as references."""
    values, kind = item[()].T, item.attrs["MATLAB_class"]
    if kind == b"char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values]).squeeze()
    if kind == b"cell":
        return np.array([_from_matlab(item.file[reference]) for reference in values.flat])
    return np.asarray(values).squeeze()
