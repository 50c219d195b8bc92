"""Prints the spans of Langfuse's SDK as its API would give them back, through the types generated from its schema.

The package's release 3 has whole traces, and later ones have pages of observations.
"""

import gzip
import json
import sys
from datetime import datetime, timezone
from importlib.metadata import version


def values(attributes):
    return {each["key"]: next(iter(each["value"].values())) for each in attributes}


def parsed(text):
    try:
        return json.loads(text)
    except (TypeError, ValueError):
        return text


def time(nanoseconds):
    return datetime.fromtimestamp(int(nanoseconds) // 1_000_000 / 1000, timezone.utc)


def usage_details(usage):
    """Each token is in one count only."""
    cached = usage["prompt_tokens_details"]["cached_tokens"]
    reasoning = usage["completion_tokens_details"]["reasoning_tokens"]
    return {
        "input": usage["prompt_tokens"] - cached,
        "input_cached_tokens": cached,
        "output": usage["completion_tokens"] - reasoning,
        "output_reasoning_tokens": reasoning,
        "total": usage["total_tokens"],
    }


def observations(path):
    for request in map(json.loads, gzip.open(path)):
        for resource in request["resourceSpans"]:
            for span in (span for scope in resource["scopeSpans"] for span in scope["spans"]):
                own = {key.removeprefix("langfuse.observation."): value for key, value in values(span["attributes"]).items()}
                yield {
                    "id": span["spanId"],
                    "traceId": span["traceId"],
                    "parentObservationId": span.get("parentSpanId") or None,
                    "type": own["type"].upper(),
                    "name": span["name"],
                    "startTime": time(span["startTimeUnixNano"]),
                    "endTime": time(span["endTimeUnixNano"]),
                    "level": "DEFAULT",
                    "environment": "production",
                    "input": own.get("input"),
                    "output": own.get("output"),
                    "metadata": {"resourceAttributes": values(resource["resource"]["attributes"])},
                    "model": own.get("model.name"),
                    "modelParameters": parsed(own.get("model.parameters")),
                    "usageDetails": usage_details(parsed(own["usage_details"])) if "usage_details" in own else {},
                    "costDetails": {},
                }


found = list(observations(sys.argv[1]))
of_trace = {"userId": "ada", "release": "1.4"}

if version("langfuse").startswith("3."):
    from langfuse.api import TraceWithFullDetails

    for trace_id in dict.fromkeys(each["traceId"] for each in found):
        own = [
            {**each, "input": parsed(each["input"]), "output": parsed(each["output"]), "usage": {"input": 0, "output": 0, "total": 0}}
            for each in found
            if each["traceId"] == trace_id
        ]
        rest = {"tags": [], "public": False, "environment": "production", "htmlPath": "/", "scores": []}
        print(TraceWithFullDetails(id=trace_id, timestamp=own[0]["startTime"], observations=own, **of_trace, **rest).json())
else:
    from langfuse.api import ObservationsV2Response
    from langfuse.api.core.jsonable_encoder import jsonable_encoder
    from langfuse.api.core.pydantic_utilities import parse_obj_as

    page = {"data": [{**each, **of_trace, "projectId": "shop"} for each in found], "meta": {}}
    print(json.dumps(jsonable_encoder(parse_obj_as(ObservationsV2Response, page).dict())))
