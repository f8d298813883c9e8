"""The names of a result folder's own files. The format is in docs/result-folder.md."""

RECORD = "run.json"
JOURNAL = "journal.jsonl"
TABLE = "results.csv"
REPORT = "report.html"
LOG = "retina-filters.log"
LOCK = ".lock"
SET_ASIDE = "set-aside"
OWN_NAMES = (RECORD, JOURNAL, TABLE, REPORT, LOG, SET_ASIDE)
