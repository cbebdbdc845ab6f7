"""Trains the CTC head on cached encoder states."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from taxiline.speech.download import Progress, quietly
from taxiline.speech.head import Head
from taxiline.speech.pieces import BLANK, WORD_START, Pieces
from taxiline.training.shards import Pair

STEPS_A_BATCH = 1600
MASKED_SHARE = 0.03
PARAKEET_BLANK = 8192


def choose_pieces(parakeet: Sequence[str], texts: Sequence[str]) -> Pieces:
    """Parakeet's pieces that our texts need."""
    every = Pieces([name for name in parakeet if re.fullmatch(f"{WORD_START}?[a-z']*", name)])
    words = Counter(word for text in texts for word in text.split())
    used: Counter[str] = Counter()
    for word, count in words.items():
        used.update(dict.fromkeys((name for stage in every.merges(word) for name in stage), count))
    names = [name for name in every.names if len(name) == 1 or used[name] >= len(texts) / 3000]
    return Pieces(["<blank>", *names])


def start_from_parakeet(
    head: Head, pieces: Pieces, parakeet: Sequence[str], checkpoint: Path, sample: Sequence[Pair]
) -> None:
    """Parakeet's own projection and output layer already know how English is spelled."""
    states = torch.cat([torch.from_numpy(array) for _, array in sample]).float()
    mean, deviation = states.mean(0), states.std(0) + 1e-4
    rows = [PARAKEET_BLANK, *map(parakeet.index, pieces.names[1:])]
    with safe_open(checkpoint, "pt") as weights, torch.no_grad():
        projection = weights.get_tensor("encoder_projector.weight")
        head.mean, head.deviation = mean, deviation
        head.project.weight.zero_()[:, -projection.shape[1] :] = projection * deviation[-1]
        head.project.bias[:] = weights.get_tensor("encoder_projector.bias") + projection @ mean[-1]
        for name, ours in head.output.named_parameters():
            ours[:] = weights.get_tensor(f"joint.head.{name}")[rows]


def shuffled_batches(pairs: Sequence[Pair], epochs: int, rows_a_batch: int) -> list[list[Pair]]:
    """Calls of about one length together, so that little is padding."""
    rng, batches = Random(0), []
    for _ in range(epochs):
        epoch: list[list[Pair]] = [[]]
        for pair in sorted(pairs, key=lambda pair: len(pair[1]) * rng.uniform(1, 1.1)):
            if len(epoch[-1]) * len(pair[1]) >= rows_a_batch:
                epoch.append([])
            epoch[-1].append(pair)
        batches += rng.sample(epoch, len(epoch))
    return batches


def optimise(network: nn.Module, loss_of: Callable[[int], Tensor], steps: int, rate: float, progress: Progress) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps + 20, pct_start=0.1)
    network.train()
    for step in range(steps):
        optimiser.zero_grad()
        loss_of(step).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        progress("Training", step + 1, steps)
    network.eval()


def train_head(
    head: Head, pieces: Pieces, pairs: Sequence[Pair], epochs: int, rate: float, progress: Progress = quietly
) -> None:
    torch.manual_seed(0)
    batches = shuffled_batches(pairs, epochs, STEPS_A_BATCH)
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()  # emulating it is far slower than float32

    def loss_of(index: int) -> Tensor:
        texts, arrays = zip(*batches[index], strict=True)
        states = pad_sequence(list(map(torch.from_numpy, arrays)), batch_first=True)
        lengths = torch.tensor(list(map(len, arrays)))
        targets = [torch.tensor(pieces.encode(text), dtype=torch.long) for text in texts]
        present = (torch.arange(states.shape[1]) < lengths[:, None]) & (torch.rand(states.shape[:2]) >= MASKED_SHARE)
        with torch.autocast("cpu", enabled=has_bfloat16):
            log_chances = head(states, present).transpose(0, 1)
        sizes = torch.tensor(list(map(len, targets)))
        return (
            nn.functional.ctc_loss(log_chances, torch.cat(targets), lengths, sizes, BLANK, "sum", True) / lengths.sum()
        )

    optimise(head, loss_of, len(batches), rate, progress)
