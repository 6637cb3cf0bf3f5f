"""Rebuilds the demo models and their cards from simulated objects: python models/build.py [NAME...]"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tactiled.arrays import Floats
from tactiled.data.dataset import Dataset
from tactiled.emulator import objects
from tactiled.inference import shape_text
from tactiled.inference.card import Card
from tactiled.training.train import train

SEED = 2024


@dataclass(frozen=True)
class Demo:
    recipe: str
    shape: objects.Shape
    touches_each: int


DEMOS = {
    "palm-svm": Demo("svm", (1, 16, 16), 50),
    "palm-cnn": Demo("cnn", (1, 16, 16), 60),
    "fingertips-desvm": Demo("desvm", (5, 5, 5), 100),
}


def as_measured(frame: Floats, rng: np.random.Generator) -> Floats:
    """A live frame is noisy, is taken before the grasp is at its firmest, and lacks light pressures."""
    gain = rng.uniform(0.8, 1.1) * rng.normal(1, rng.uniform(0, 0.05), frame.shape)
    noisy = frame * gain + rng.normal(0, rng.uniform(0, 1.5), frame.shape)
    return np.where(noisy < rng.uniform(2, 8), 0, noisy).astype(np.float32)


def simulate(shape: objects.Shape, touches_each: int, seed: int) -> Dataset:
    rng = np.random.default_rng(seed)
    labels = np.repeat(objects.names(shape), touches_each)
    frames = np.stack([as_measured(objects.press(label, shape, rng), rng) for label in labels])
    return Dataset(frames, labels, units="kPa")


def card_text(name: str, card: Card) -> str:
    assert card.score is not None
    return f"""# {name}.onnx

**Trained on simulated objects.** It is for the demo and for tests, and will not recognise real things.

| | |
|---|---|
| Input | {shape_text(card.shape)} frames in {card.units} |
| Recipe | `{card.recipe}`, seed {card.seed} |
| Taught | {card.samples} simulated touches, with noise, at random poses and forces |
| Accuracy | {card.score.accuracy:.1%} on {card.score.samples} held-out simulated touches |
| Labels | {", ".join(f"`{label}`" for label in card.labels)} |
| Rebuild | `python models/build.py {name}` |
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(DEMOS)}")
    names = parser.parse_args().names or list(DEMOS)
    if unknown := set(names) - set(DEMOS):
        parser.error(f"no demo model is called {', '.join(unknown)}")
    for name in names:
        demo, path = DEMOS[name], Path(__file__).with_name(f"{name}.onnx")
        card = train(simulate(demo.shape, demo.touches_each, SEED), path, demo.recipe, simulated=True).card
        path.with_suffix(".md").write_text(card_text(name, card), encoding="utf-8")
        print(f"Wrote {path.name} and its card.")


if __name__ == "__main__":
    main()
