"""Cached pairs of a text and an array."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from taxiline.files import write_whole

Pair = tuple[str, np.ndarray]


def write_shard(path: Path, pairs: Sequence[Pair]) -> None:
    arrays = {str(index): array.astype(np.float16) for index, (_, array) in enumerate(pairs)}
    write_whole(path, save(arrays, {"texts": json.dumps([text for text, _ in pairs])}))


def read_shard(path: Path) -> list[Pair]:
    with safe_open(path, "numpy") as shard:
        return [(text, shard.get_tensor(str(i))) for i, text in enumerate(json.loads(shard.metadata()["texts"]))]
