"""A small shop on Flask. Its catalogue is read before gunicorn forks."""

import hashlib
import json
import os
from typing import TypedDict

from flask import Flask, Response, abort, jsonify, request


class Item(TypedDict):
    id: int
    name: str
    description: str
    cents: int


def scaled(amount: int) -> int:
    """An amount of work with EXTRA_WORK_PERCENT added."""
    extra_percent = float(os.environ.get("EXTRA_WORK_PERCENT", "0"))
    return round(amount * (1 + extra_percent / 100))


PAGE_ITEMS = scaled(100)
SEARCHED_ITEMS = scaled(5000)
HASH_ROUNDS = scaled(20000)

with open("../../../.services/flask/catalogue.jsonl", "rb") as lines:
    CATALOGUE: list[Item] = [json.loads(line) for line in lines]

app = Flask(__name__)


def items(first: int, count: int) -> list[Item]:
    """A run of items, which wraps around at the catalogue's end."""
    return [CATALOGUE[(first + i) % len(CATALOGUE)] for i in range(count)]


@app.get("/health")
def health() -> Response:
    return jsonify("ok")


@app.get("/items/<int:first>")
def page(first: int) -> Response:
    if first >= len(CATALOGUE):
        abort(404)
    return jsonify(items(first, PAGE_ITEMS))


@app.get("/search")
def search() -> Response:
    query = request.args.get("q", "").lower()
    matches = [
        (score, item)
        for item in items(0, SEARCHED_ITEMS)
        if (score := item["description"].lower().split().count(query))
    ]
    matches.sort(key=lambda match: -match[0])
    return jsonify([{"item": item, "score": n} for n, item in matches[:20]])


@app.post("/login")
def login() -> Response:
    match request.get_json():
        case {"user": str(user), "password": str(password)}:
            key = hashlib.pbkdf2_hmac(
                "sha256", password.encode(), user.encode(), HASH_ROUNDS
            )
            return jsonify(token=key.hex())
    abort(400, "the body must be JSON with a user and a password")
