"""`phoenix serve`, less its gRPC listener, which cannot be kept to loopback. It logs how many spans it has stored."""

import os
import sqlite3
import sys
import threading
import time
from contextlib import closing

from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main

POLL_SECONDS = 0.1


async def do_not_listen(_server):
    pass


def log_stored_spans():
    address = f"file:{os.environ['PHOENIX_WORKING_DIR']}/phoenix.db?mode=ro"
    while True:
        time.sleep(POLL_SECONDS)
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                (count,) = database.execute("SELECT count(*) FROM spans").fetchone()
        except sqlite3.OperationalError:
            continue  # It has not made the table yet.
        print(f"stored {count} spans", file=sys.stderr, flush=True)


if __name__ == "__main__":
    GrpcServer.__aenter__ = do_not_listen
    threading.Thread(target=log_stored_spans, daemon=True).start()
    main()
