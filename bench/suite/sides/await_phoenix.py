"""Ends when Phoenix's database holds the given number of spans."""

import sqlite3
import sys
import time

POLL_SECONDS = 0.05

path, wanted = sys.argv[1:]
database = sqlite3.connect(f"file:{path}?mode=ro", uri=True)
while database.execute("SELECT count(*) FROM spans").fetchall()[0][0] < int(wanted):
    time.sleep(POLL_SECONDS)
