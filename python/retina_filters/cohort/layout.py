"""The names in a result folder. The format is in docs/result-folder.md."""

from retina_filters.files.names import ERRORS, OUTPUT_SUFFIXES, SET_ASIDE

RECORD = "run.json"
JOURNAL = "journal.jsonl"
TABLE = "results.csv"
REPORT = "report.html"
LOG = "retina-filters.log"
MEASURED = ".measured"  # each mask as it was last measured, which tells two edits apart
OWN_NAMES = (RECORD, JOURNAL, TABLE, REPORT, LOG, SET_ASIDE)
FOLDER_SUFFIXES = tuple(suffix for suffix in OUTPUT_SUFFIXES if suffix != ERRORS)
