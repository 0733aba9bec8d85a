"""Makes the fixtures of the installed releases: cd tests/generate && python -m sklearn_fixtures"""

import argparse
import warnings
from pathlib import Path

from fixture import Run

from . import (
    boosters,
    frames,
    groups,
    last_bits,
    libraries,
    library_models,
    linear,
    outside,
    preparation,
    refusals,
    trees,
    widths,
    wrappers,
)
from .customers import customers
from .maker import RECIPES, Maker

TOPICS = [boosters, frames, groups, linear, outside, preparation, refusals, trees, wrappers]
TOPICS += [last_bits, libraries, library_models, widths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "fixtures")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="*", help="a pattern for the fixtures' names")
    parser.add_argument("--every", action="store_true", help="also the other releases' recipes")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    run = Run(given.out, given.seed, 1, given.only, customers(given.seed))
    for make, variants in RECIPES:
        own = [variant for variant in variants if variant.is_installed()]
        for variant in own or variants[-1:] * given.every:
            maker = Maker(run, variant.name(make.__name__), variant.saver)
            try:
                if run.wants(maker.name):
                    make(maker)
            except Exception as error:
                if own:
                    raise
                print(f"{maker.name} is beyond this release: {str(error)[:100]!r}")


if __name__ == "__main__":
    main()
