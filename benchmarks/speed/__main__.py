"""python -m benchmarks.speed [--write] [PART ...]"""

import argparse
import os
import pkgutil

from benchmarks.speed.timing import THREADS
from benchmarks.tables import publish

PARTS = {
    "reading": "reading:reading_rows",
    "discretisation": "kernels:discretisation_rows",
    "forest": "kernels:forest_rows",
    "ga": "kernels:genetic_rows",
    "nested": "nested:nested_rows",
    "screens": "screens:screen_rows",
    "processes": "processes:process_rows",
}

parser = argparse.ArgumentParser(description="Time GeneCase beside its peers.")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--write", action="store_true", help="update docs/speed.md (with all parts)")
arguments = parser.parse_args()
os.environ["GENECASE_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(THREADS)
rows = [
    row
    for part in arguments.parts or PARTS
    for row in pkgutil.resolve_name(f"benchmarks.speed.{PARTS[part]}")()
]
publish("speed.md", "peers", rows, write=arguments.write and not arguments.parts)
