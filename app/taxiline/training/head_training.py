"""Trains the CTC head on cached encoder states."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch
from safetensors import safe_open
from torch.nn.utils.rnn import pad_sequence

from taxiline.speech.download import Progress, quietly
from taxiline.speech.head import Head
from taxiline.speech.pieces import BLANK, WORD_START, Pieces
from taxiline.training.shards import Pair

STEPS_A_BATCH = 1600
PARAKEET_BLANK = 8192


def choose_pieces(parakeet: Sequence[str], texts: Sequence[str], whole_word_count: int) -> Pieces:
    """Parakeet's pieces that our texts need, and then the commonest words whole."""
    every = Pieces([name for name in parakeet if re.fullmatch(f"{WORD_START}?[a-z']*", name)])
    words = Counter(word for text in texts for word in text.split())
    used: Counter[str] = Counter()
    for word, count in words.items():
        used.update(dict.fromkeys((name for stage in every.merges(word) for name in stage), count))
    names = [name for name in every.names if len(name) == 1 or used[name] >= len(texts) / 3000]
    whole = [WORD_START + word for word, _ in words.most_common(whole_word_count)]
    return Pieces(list(dict.fromkeys(["<blank>", *names, *whole])))


def start_from_parakeet(head: Head, pieces: Pieces, parakeet: Sequence[str], checkpoint: Path, sample: Sequence[Pair]) -> None:
    """Parakeet's own projection and output layer already know how English is spelled."""
    states = torch.cat([torch.from_numpy(array) for _, array in sample]).float()
    mean, deviation = states.mean(0), states.std(0) + 1e-4
    theirs = Pieces(parakeet)
    rows = [[PARAKEET_BLANK]] + [
        [theirs.index[name]] if name in theirs.index else list(theirs.of_word(name[1:])) for name in pieces.names[1:]
    ]
    with safe_open(checkpoint, "pt") as weights, torch.no_grad():
        projection = weights.get_tensor("encoder_projector.weight")
        head.mean, head.deviation = mean, deviation
        head.project.weight.zero_()[:, -projection.shape[1] :] = projection * deviation[-1]
        head.project.bias[:] = weights.get_tensor("encoder_projector.bias") + projection @ mean[-1]
        for name, ours in head.output.named_parameters():
            joint = weights.get_tensor(f"joint.head.{name}")
            ours[:] = torch.stack([joint[row].mean(0) for row in rows])


def _batches(pairs: Sequence[Pair], rng: Random) -> Iterator[list[Pair]]:
    batch: list[Pair] = []
    for pair in sorted(pairs, key=lambda pair: len(pair[1]) + rng.uniform(0, 6)):
        batch.append(pair)
        if len(batch) * len(pair[1]) >= STEPS_A_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def train_head(
    head: Head,
    pieces: Pieces,
    pairs: Sequence[Pair],
    epochs: int,
    rate: float = 1e-3,
    masked_share: float = 0.1,
    progress: Progress = quietly,
) -> None:
    rng = Random(0)
    torch.manual_seed(0)
    batches = [batch for _ in range(epochs) for epoch in [list(_batches(pairs, rng))] for batch in rng.sample(epoch, len(epoch))]
    optimiser = torch.optim.AdamW(head.parameters(), rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=len(batches) + 20, pct_start=0.1)
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()  # emulating it is far slower than float32
    head.train()
    for done, batch in enumerate(batches):
        states = pad_sequence([torch.from_numpy(array) for _, array in batch], batch_first=True)
        lengths = torch.tensor([len(array) for _, array in batch])
        targets = [torch.tensor(pieces.encode(text), dtype=torch.long) for text, _ in batch]
        present = (torch.arange(states.shape[1]) < lengths[:, None]) & (torch.rand(states.shape[:2]) >= masked_share)
        with torch.autocast("cpu", enabled=has_bfloat16):
            log_chances = head(states, present)
        loss = torch.nn.functional.ctc_loss(
            log_chances.transpose(0, 1),
            torch.cat(targets),
            lengths,
            torch.tensor([len(target) for target in targets]),
            BLANK,
            reduction="sum",
            zero_infinity=True,
        )
        optimiser.zero_grad()
        (loss / lengths.sum()).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        progress("Training the head", done + 1, len(batches))
    head.eval()
