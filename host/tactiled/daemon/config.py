"""The daemon's configuration file, with the command line laid over it."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from tactiled.api.endpoints import PUBLISH
from tactiled.errors import SettingsError
from tactiled.sensor.settings import Sensor, load_sensor, sensor_from_table
from tactiled.tomlfile import TomlFile


class Attachment(msgspec.Struct, frozen=True):
    #: None stands for the board that `tactile flash` last wrote.
    port: str | None = None
    model: str | None = None
    scale: Annotated[float, msgspec.Meta(gt=0)] | None = None


class StationConfig(NamedTuple):
    sensor: Sensor
    attachment: Attachment


class Remote(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Publishes at `listen` and takes requests on the next port, for the keys in the folder `keys`."""

    listen: Annotated[str, msgspec.Meta(pattern=r"^tcp://.+:\d{1,5}$")]
    keys: str


class Sockets(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    publish: str = PUBLISH
    control: str | None = None
    remote: Remote | None = None


class Config(NamedTuple):
    sockets: Sockets
    stations: list[StationConfig]


class Flags(NamedTuple):
    config: Path | None = None
    sensor: str | None = None
    port: str | None = None
    model: str | None = None
    scale: float | None = None
    publish: str | None = None
    control: str | None = None


def load_config(flags: Flags) -> Config:
    sockets, stations = read_config(flags.config) if flags.config else (Sockets(), [])
    attached = _given(flags, Attachment)
    if len(stations) > 1 and (attached or flags.sensor):
        raise SettingsError(f"{flags.config} has several sensors, so set each one's port and model there.")
    if len(stations) <= 1:
        sensor, attachment = stations[0] if stations else (Sensor(), Attachment())
        sensor = load_sensor(flags.sensor) if flags.sensor else sensor
        stations = [StationConfig(sensor, msgspec.structs.replace(attachment, **attached))]
    return Config(msgspec.structs.replace(sockets, **_given(flags, Sockets)), stations)


def read_config(path: Path) -> Config:
    file = TomlFile(path)
    tables = file.table.pop("sensors", {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise file.error("sensors", "takes one table a sensor, such as [sensors.palm].")
    for key in file.table.keys() & {"preset", *Attachment.__struct_fields__, *Sensor.__struct_fields__}:
        raise file.error(key, "belongs to a sensor: put it under a heading such as [sensors.palm].")
    sockets = file.convert(file.table, Sockets, also=["sensors"])
    if remote := sockets.remote:
        sockets = msgspec.structs.replace(
            sockets, remote=Remote(remote.listen, str(file.beside(remote.keys)))
        )
    stations = [_station(file, name, table) for name, table in tables.items()]
    ports = [station.attachment.port for station in stations]
    for name, port in zip(tables, ports, strict=True):
        if ports.count(port) > 1:
            raise file.error("port", f"must name a port of its own for sensor {name!r}.", name)
    return Config(sockets, stations)


def _station(file: TomlFile, name: str, table: dict[str, Any]) -> StationConfig:
    keys = Attachment.__struct_fields__
    attached = {key: table.pop(key) for key in keys if key in table}
    for key in ("port", "model"):
        if isinstance(attached.get(key), str):
            attached[key] = str(file.beside(attached[key]))
    sensor = sensor_from_table(file, table | {"name": name}, name, keys)
    return StationConfig(sensor, file.convert(attached, Attachment, name))


def _given(flags: Flags, kind: type[msgspec.Struct]) -> dict[str, Any]:
    return {
        key: value
        for key, value in flags._asdict().items()
        if value is not None and key in kind.__struct_fields__
    }
