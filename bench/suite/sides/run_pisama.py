"""Calls pisama-detectors as its README does, on runs that are already parsed. Prints its verdicts and its cost."""

import json
import sys
import time

from pisama_detectors import detect_hallucination, detect_injection, detect_loop, detect_persona_drift


def loop(run):
    return detect_loop(states=run["states"]).detected


def loop_at_each_step(run):
    """detect_loop judges only the last state, so a loop that ended earlier needs a call for each step."""
    states = run["states"]
    return any(detect_loop(states=states[: end + 1]).detected for end in range(len(states)))


def injection(run):
    return any([detect_injection(text).detected for text in run["inputs"]])


def hallucination(run):
    return any([detect_hallucination(answer, run["sources"]).detected for answer in run["answers"]])


def persona(run):
    answers = run["answers"] if run["persona"] else []
    return any([detect_persona_drift("agent", run["persona"], answer).drift_detected for answer in answers])


CHECKS = {check.__name__: check for check in (loop, loop_at_each_step, injection, hallucination, persona)}

path, *names = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    runs = json.load(file)
# Its modules load on first use.
for name in names:
    CHECKS[name](runs[0])

start, cpu_start = time.perf_counter(), time.process_time()
flagged = {name: [run["traceId"] for run in runs if CHECKS[name](run)] for name in names}
seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
print(json.dumps({"flagged": flagged, "seconds": seconds, "cpuSeconds": cpu_seconds}))
