"""Read cohorts and patients as people save them, and write tables that open safely."""

from core.files.export import csv_bytes, export_cohort, safe_file_name
from core.files.options import ReadOptions
from core.files.reader import read_cohort, read_patients
from core.files.source import Source

__all__ = [
    "ReadOptions",
    "Source",
    "csv_bytes",
    "export_cohort",
    "read_cohort",
    "read_patients",
    "safe_file_name",
]
