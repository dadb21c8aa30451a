"""Times whole studies in several builds, in turn: python bench/studies.py BINARY [BINARY ...]."""

import sys

from scale import measure

STUDIES = (
    "table --methods omp,omp-forward,wei-roth,wei-roth-line,x-abft,full-readout,bayes,adaptive",
    "budget --faults 16 --noise 2% --max-escape 0.05",
    "budget --faults 16 --noise 2% --max-escape 0.005 --methods bayes",
)

if __name__ == "__main__":
    for study in STUDIES:
        print(study)
        for binary in sys.argv[1:]:
            print(f"  {binary}: {measure([binary, *study.split()])}", flush=True)
