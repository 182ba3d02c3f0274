from .export import csv_bytes as csv_bytes
from .export import export_cohort as export_cohort
from .export import safe_file_name as safe_file_name
from .options import ReadOptions as ReadOptions
from .reader import read_cohort as read_cohort
from .reader import read_patients as read_patients
from .source import Source as Source
