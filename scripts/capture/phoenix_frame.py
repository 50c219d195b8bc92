"""Prints the spans of the Phoenix at a URL as its client's data frame, with the defaults of pandas."""

import sys

from phoenix.client import Client

frame = Client(base_url=sys.argv[1]).spans.get_spans_dataframe(project_identifier="default")
frame.to_json(sys.stdout, orient="records", lines=True)
