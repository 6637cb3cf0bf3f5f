"""A whole simulated rig in simulated time: hand, film, circuit, board and USB bridge."""

from collections.abc import Callable

import numpy as np

from tactiled.emulator.board import EmulatedBoard
from tactiled.emulator.bridge import CleanBridge
from tactiled.emulator.circuit import Response, solve_circuit
from tactiled.emulator.device import Adc, Burst, Device, agree
from tactiled.emulator.hand import Hand
from tactiled.emulator.material import MATERIALS, Film, Material
from tactiled.sensor.settings import Sensor


class Stand:
    def __init__(
        self,
        sensor: Sensor,
        device: Device | None = None,
        material: Material = MATERIALS["paper"],
        bridge: CleanBridge | None = None,
        seed: int = 0,
    ) -> None:
        self.sensor = sensor
        self.device = device or EmulatedBoard(sensor, Adc(), seed)
        self.hand = Hand(sensor.shape)
        self._rng = np.random.default_rng([seed, 1])
        self.film = Film(sensor, material, self._rng)
        self.time = 0.0
        self._bridge = bridge or CleanBridge()
        #: Hooks for faults: in the pad's wiring, and on the way to the host.
        self.miswire: Callable[[Response], Response] = lambda response: response
        self.damage: Callable[[bytes], bytes] = lambda data: data

    def step(self, seconds: float, from_host: bytes, host_baud: int) -> bytes:
        """Returns what reaches the host."""
        siemens = self.film.siemens(self.time, self.hand.at(self.time))
        if siemens is not None:
            self.device.connect(self.miswire(solve_circuit(self.sensor, siemens)))
        if from_host:
            self.device.receive(from_host, host_baud)
        self.time += seconds
        heard = [self._heard(burst, host_baud) for burst in self.device.run_until(self.time)]
        return self.damage(self._bridge.forward(heard, self.time))

    def _heard(self, burst: Burst, baud: int) -> Burst:
        return burst if agree(burst.baud, baud) else burst._replace(data=self._rng.bytes(len(burst.data)))
