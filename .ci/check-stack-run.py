"""Checks the smoke test of the Gitea stack: check-stack-run.py RUN"""

import json
import sys
from pathlib import Path

[cell] = json.loads(Path(sys.argv[1], "summary.json").read_text())["cells"]
assert cell["status"] == "valid", cell["reasons"]

by_name = {entry["name"]: entry["requests"] for entry in cell["by_request"]}
assert {"issue", "file", "react"} <= by_name.keys(), by_name
for name, counts in by_name.items():
    assert 0 < counts["ok"] == counts["scheduled"], (name, counts)

# The plan sets the database's limit, and the Compose file the others.
services = {service["name"]: service for service in cell["services"]}
limits = {name: each["limits"]["cpus"] for name, each in services.items()}
assert limits == {"proxy": 0.5, "gitea": 1.5, "db": 0.2}, limits
cpu = {name: service["cpu"] for name, service in services.items()}
assert 0 < cpu["proxy"]["usage_ms"] < cpu["db"]["usage_ms"], cpu
assert cpu["db"]["frozen_ms"] > cpu["proxy"]["frozen_ms"], cpu
assert services["proxy"]["blame"] in ("not_frozen", "cleared"), services
