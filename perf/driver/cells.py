"""The cross of the sweep, and a sample of it. perf/bench/cell.c runs a cell."""

from __future__ import annotations

import random
from dataclasses import dataclass

from .catalogue import KIB, MIB, size_name, stream_length
from .launch import MULTIPLE

# The sizes at which ext changes its way of doing something. Its threshold at 64 KiB lies between two of them.
THRESHOLDS = [64, KIB, 2 * KIB, 4 * KIB, 16 * KIB, 24 * KIB, 48 * KIB, 62 * KIB, 128 * KIB, 512 * KIB, 2 * MIB]
LARGEST_ELEMENT = 16
SIZES = sorted(
    {8, 3 * KIB, 8 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, *(4**power for power in range(2, 6))}
    | {size + side * LARGEST_ELEMENT for size in THRESHOLDS for side in (-1, 1)}
)

ELEMENT_SIZES = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8, "complex": 16, "pair": 8}

# No sum of a batch overflows these elements. The commonest is there several times.
ARITHMETIC = [
    *["double.sum"] * 4,
    *["complex.sum", "long.sum", "int.sum", "float.sum", "double.max", "float.prod", "int.min", "short.max"],
    *["long.bxor", "char.bor", "pair.maxloc", "double.replace"],
]
CALLS = {
    "put": ["double.replace", "char.replace", "int.replace"],
    "get": ["double.no_op", "char.no_op", "int.no_op"],
    "accumulate": ARITHMETIC,
    "get_accumulate": [*ARITHMETIC, "double.no_op", "long.no_op"],
    "fetch_and_op": ["long.sum", "long.sum", "double.sum", "long.max", "long.no_op", "long.replace"],
    "compare_and_swap": ["long.sum"],
}
CALL_WEIGHTS = [6, 6, 6, 4, 2, 1]
ON_ONE_ELEMENT = ("fetch_and_op", "compare_and_swap")
DERIVED = [f"{age}{shape}" for shape in ("strided", "rows", "tile", "indexed") for age in ("", "new_")]
FLAVOURS = ("allocate", "create", "dynamic", "shared")
PASSIVE = ("flush", "requests", "lock", "lock_all")
ACTIVE = ("fence", "pscw")


@dataclass(frozen=True)
class Cell:
    call: str
    arithmetic: str
    shape: str
    epoch: str
    size: int
    count: int
    flavour: str
    multiple: bool
    computing: bool

    @property
    def case(self) -> str:
        front = (MULTIPLE if self.multiple else "") + ("computing/" if self.computing else "")
        return f"{front}{self.call}.{self.arithmetic}.{self.shape}.{self.epoch}:{self.size}x{self.count}@{self.flavour}"

    @property
    def band(self) -> int:
        """The index of the size in BANDS that is nearest on a logarithmic scale."""
        return min(range(len(BANDS)), key=lambda i: max(BANDS[i] / self.size, self.size / BANDS[i]))


BANDS: list[int] = [8, *(4**power for power in range(3, 13))]
BAND_NAMES = [size_name(size) for size in BANDS]


def draw(chance: random.Random, hosts: int) -> Cell:
    call = chance.choices(list(CALLS), CALL_WEIGHTS)[0]
    arithmetic = chance.choice(CALLS[call])
    single = call in ON_ONE_ELEMENT
    size = 8 if single else max(chance.choice(SIZES), ELEMENT_SIZES[arithmetic.partition(".")[0]])
    epoch = chance.choice([epoch for epoch in PASSIVE + ACTIVE if not (single and epoch == "requests")])
    return Cell(
        call=call,
        arithmetic=arithmetic,
        shape="contiguous" if single or chance.random() < 0.5 else chance.choice(DERIVED),
        epoch=epoch,
        size=size,
        count=chance.choice([1, max(1, stream_length(size))]),
        flavour=chance.choice(FLAVOURS if hosts == 1 else FLAVOURS[:-1]),
        multiple=chance.random() < 0.25,
        computing=epoch in PASSIVE and chance.random() < 0.25,
    )


def sample(seed: int, count: int, hosts: int) -> list[Cell]:
    """A smaller sample of the same seed is the start of a larger one."""
    chance = random.Random(f"{seed} {hosts}")
    cells: dict[Cell, None] = {}
    for _ in range(2 * count):
        if len(cells) < count:
            cells[draw(chance, hosts)] = None
    return list(cells)
