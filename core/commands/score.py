"""`genecase score`: a saved study, unchanged, on a second labelled cohort."""

from argparse import Namespace

from core.commands.inputs import patients_from
from core.commands.scores import external_output
from core.commands.terminal import Output
from core.files import Source
from core.files.study import read_study
from core.progress import Progress


def run(arguments: Namespace, progress: Progress) -> Output:
    study = read_study(Source.from_path(arguments.study))
    other = patients_from(arguments, study.cohort)
    return external_output(study, other, arguments.prevalence, progress)
