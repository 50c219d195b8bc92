"""Turns lines of `SIGNAL BASE64` into OTLP/JSON lines with the official classes, so no fixture rests on our decoder."""

import base64
import json
import sys

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

REQUESTS = {"traces": ExportTraceServiceRequest, "logs": ExportLogsServiceRequest}
IDS = {"traceId", "spanId", "parentSpanId"}


def with_hex_ids(value):
    if isinstance(value, list):
        return [with_hex_ids(item) for item in value]
    if isinstance(value, dict):
        return {key: base64.b64decode(item).hex() if key in IDS else with_hex_ids(item) for key, item in value.items()}
    return value


for line in sys.stdin:
    signal, body = line.split()
    request = REQUESTS[signal].FromString(base64.b64decode(body))
    print(json.dumps(with_hex_ids(MessageToDict(request, use_integers_for_enums=True)), separators=(",", ":")))
