"""Time fourfold beside its peers: python -m benchmarks.speed [PART...]

The answers must agree. The tables go into the README beside this file. All data are synthetic and
seeded.
"""

import compileall
import sys
import warnings

import fourfold as ff
from benchmarks.pages import publish
from benchmarks.speed import (
    arrays,
    batches,
    commands,
    documents,
    limits,
    models,
    reports,
    served,
    slices,
    studies,
    two_tests,
)

PARTS = {"arrays": arrays.measure, "commands": commands.measure, "joins": commands.measure_joins}
PARTS |= {
    "first-try": commands.measure_first_tries,
    "mistakes": commands.measure_mistakes,
    "reports": reports.measure,
    "limits": limits.measure,
    "models": models.measure,
    "batches": batches.measure,
    "studies": studies.measure,
    "documents": documents.measure,
    "two-tests": two_tests.measure,
    "slices": slices.measure,
    "app": served.measure,
}

# As in an installed copy.
compileall.compile_dir(ff.__path__[0], quiet=1)
warnings.simplefilter("ignore", ff.CautionWarning)
for name in sys.argv[1:] or PARTS:
    publish("speed", name, PARTS[name]())
