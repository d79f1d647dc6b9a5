"""Checks a service's smoke test: check-service-run.py RUN RUNTIME"""

import json
import sys
from pathlib import Path

run, runtime = sys.argv[1:]
summary = json.loads(Path(run, "summary.json").read_text())
assert summary["runtime"] == runtime, summary["runtime"]
[cell] = summary["cells"]
assert cell["status"] == "valid", cell["reasons"]

by_name = {entry["name"]: entry["requests"] for entry in cell["by_request"]}
assert by_name.keys() == {"items", "search", "login"}, by_name
for name, counts in by_name.items():
    assert 0 < counts["ok"] == counts["scheduled"], (name, counts)

cpu = cell["cpu"]
assert (cpu["quota_us"], cpu["period_us"]) == (15_000, 100_000), cpu
assert cpu["nr_throttled"] > 0 and cpu["frozen_ms"] > 0, cpu
assert 0.5 < cpu["per_request_ms"] < 20, cpu
# Threads are read apart from the cgroup, so this finds a missed worker.
thread_ms = sum(thread["cpu_ms"] for thread in cell["threads"])
assert 0.8 < thread_ms / cpu["usage_ms"] < 1.2, (thread_ms, cpu)
