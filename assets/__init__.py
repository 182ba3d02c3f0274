"""Files that ship with GeneCase: example cohorts, theme and templates."""

from pathlib import Path

FOLDER = Path(__file__).parent
