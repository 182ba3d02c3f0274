"""Run by Orange's own Python: discretise a saved matrix, and print the time and the cuts."""

import json
import sys
import time

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess.discretize import EntropyMDL

saved = np.load(sys.argv[1])
genes = [ContinuousVariable(f"g{column}") for column in range(saved["values"].shape[1])]
domain = Domain(genes, DiscreteVariable("class", ("a", "b")))
table = Table.from_numpy(domain, saved["values"].astype(float), saved["labels"].astype(float))
method = EntropyMDL()
start = time.perf_counter()
discretised = [method(table, gene) for gene in genes]
seconds = time.perf_counter() - start
print(json.dumps([seconds, [list(map(float, one.compute_value.points)) for one in discretised]]))
