"""Trains the language networks on labelled calls."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from taxiline.language.labels import BEGIN, CALL_LABELS, INSIDE, TOKEN_LABELS
from taxiline.language.network import UNKNOWN, Network
from taxiline.language.tagger import Tagger
from taxiline.language.tokens import Token, tokenise
from taxiline.speech.download import Progress, quietly
from taxiline.training.corpus import Example, generate

ALPHA = 0.4  # the intents' share of the loss
CALLSIGN_WEIGHT = 0.01
MAX_POSITIVE_WEIGHT = 3.0
BATCH_CALLS = 64
EPOCHS = 2
RATE = 5e-3
_STRANGE = Token(UNKNOWN, 0, 0)
_SMALL_WORDS = tokenise("just there and then please now the you sir okay that for here it we so")


@dataclass
class Sample:
    """An example as the network sees it."""

    tokens: list[Token]
    token_labels: np.ndarray
    call_labels: np.ndarray
    callsign_tags: np.ndarray


def sample_of(example: Example) -> Sample:
    tokens = tokenise(example.text)
    starts = np.array([token.start for token in tokens])
    token_labels, tags = np.zeros((len(tokens), len(TOKEN_LABELS)), bool), np.zeros(len(tokens), int)
    for span in example.slots + example.clauses:
        within = np.flatnonzero((span.start <= starts) & (starts < span.end))
        if span.label == "CALLSIGN":
            tags[within], tags[within[:1]] = INSIDE, BEGIN
        elif span.label in TOKEN_LABELS:
            token_labels[within, TOKEN_LABELS.index(span.label)] = True
    token_labels[:, TOKEN_LABELS.index("PILOT")] = example.speaker == "pilot"
    call_labels = np.array([label in (*example.intents, example.speaker) for label in CALL_LABELS])
    return Sample(tokens, token_labels, call_labels, tags)


def _joined(first: Sample, second: Sample) -> Sample:
    """Two calls that the squelch did not part. The first speaker counts as the call's."""
    labels = first.call_labels | second.call_labels
    labels[-1] = first.call_labels[-1]
    return Sample(
        first.tokens + second.tokens,
        np.vstack([first.token_labels, second.token_labels]),
        labels,
        np.append(first.callsign_tags, second.callsign_tags),
    )


def _garbled(sample: Sample, rng: Random, others: Sequence[Token]) -> Sample:
    """As a recogniser, a careless caption or a talkative speaker would give it."""
    slips = rng.choice([0, 0, 0.03, 0.08])
    marks_kept = (
        rng.choice([0, 0, 0.7, 1, 1])
        if any(t.kind == "digit" for t in sample.tokens)
        else rng.choice([0, 0.8, 1, 1, 1, 1, 1])
    )
    hide_airlines = rng.random() < 0.15
    rows: list[tuple[Token, int, bool]] = []  # a token, whose labels it takes, and whether it was put in
    for at, token in enumerate(sample.tokens):
        if token.kind == "mark":
            telling = token.word in "?…"
            if marks_kept and (telling or rng.random() < marks_kept):
                swapped = not telling and rng.random() < 0.15
                rows.append((replace(token, word=rng.choice(",.")) if swapped else token, at, False))
            continue
        if at and rng.random() < slips and sample.callsign_tags[at] != INSIDE:
            rows += [
                (rng.choice([_STRANGE, _STRANGE, rng.choice(_SMALL_WORDS)]), at, True) for _ in range(rng.randint(1, 3))
            ]
        if token.in_airline and hide_airlines:
            token = _STRANGE
        elif token.kind == "word" and rng.random() < slips:
            if rng.random() < 0.3:
                continue
            token = rng.choice([_STRANGE, _STRANGE, _STRANGE, rng.choice(others)])
        rows.append((token, at, False))
    if not rows:
        return sample
    source, added = np.array([at for _, at, _ in rows]), np.array([put_in for *_, put_in in rows])
    labels, tags = sample.token_labels[source], sample.callsign_tags[source] * ~added
    labels[added] &= sample.token_labels[source[added] - 1]
    tags[(tags == INSIDE) & (np.append(0, tags[:-1]) == 0)] = BEGIN
    return Sample([token for token, *_ in rows], labels, sample.call_labels, tags)


def _batches(samples: Sequence[Sample], rng: Random, garble: bool) -> list[list[Sample]]:
    """Calls of one length together, which spares all padding."""
    others = [token for sample in samples[:500] for token in sample.tokens if token.kind == "word"]
    by_length = defaultdict(list)
    for sample in rng.sample(samples, len(samples)):
        if garble:
            sample = _garbled(_joined(sample, rng.choice(samples)) if rng.random() < 0.04 else sample, rng, others)
        by_length[len(sample.tokens)].append(sample)
    batches = [same[i : i + BATCH_CALLS] for same in by_length.values() for i in range(0, len(same), BATCH_CALLS)]
    return rng.sample(batches, len(batches))


def vocabulary_of(samples: Sequence[Sample]) -> list[str]:
    """Tokens seen under twice are unknown. In a large corpus, so are rare names, which the table marks instead."""
    counts = Counter(token.shape for sample in samples for token in sample.tokens if not token.in_airline)
    return [UNKNOWN, *sorted(shape for shape, count in counts.items() if count >= max(2, len(samples) / 20_000))]


def positive_weights(labels: np.ndarray) -> Tensor:
    share = labels.mean(0).clip(1e-6)
    return torch.tensor(((1 - share) / share).clip(1) ** 0.15).clamp(max=MAX_POSITIVE_WEIGHT).float()


def _stacked(arrays: Iterator[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(list(arrays)))


def train_network(
    samples: Sequence[Sample],
    epochs: int,
    seed: int = 0,
    garble: bool = True,
    vocabulary: Sequence[str] | None = None,
    progress: Progress = quietly,
) -> Network:
    rng = Random(seed)
    torch.manual_seed(seed)
    samples = [sample for sample in samples if sample.tokens]
    network = Network(vocabulary or vocabulary_of(samples)).train()
    token_weights = positive_weights(np.vstack([sample.token_labels for sample in samples[:20_000]]))
    call_weights = positive_weights(np.stack([sample.call_labels for sample in samples]))
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05, fused=True)
    for epoch in range(epochs):
        batches = _batches(samples, rng, garble)
        for index, batch in enumerate(batches):
            done = (epoch + (index + 1) / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = RATE * min(done / 0.03, 1.01 - done)
            by_token, by_call, callsign = network(network.inputs([sample.tokens for sample in batch]))
            call_labels, token_labels = _stacked(s.call_labels for s in batch), _stacked(s.token_labels for s in batch)
            intent_loss = binary_cross_entropy_with_logits(by_call, call_labels.float(), pos_weight=call_weights)
            slot_loss = binary_cross_entropy_with_logits(by_token, token_labels.float(), pos_weight=token_weights)
            callsign_loss = network.crf.loss(callsign, _stacked(sample.callsign_tags for sample in batch))
            optimiser.zero_grad()
            (
                (ALPHA * intent_loss + (1 - ALPHA) * slot_loss + CALLSIGN_WEIGHT * callsign_loss)
                * len(batch)
                / BATCH_CALLS
            ).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
            progress("Training the language model", round(done * 1000), 1000)
    return network.eval()


def train_tagger(calls: int, networks: int, own: Sequence[Example], progress: Progress) -> Tagger:
    """Each network gets calls of its own. A user's calls are repeated until they are about a tenth of them."""
    extra = [sample_of(example) for example in own] * max(1, min(50, calls // 10 // max(1, len(own))))
    trained: list[Network] = []
    for seed in range(networks):
        ground = islice(generate(2 * seed, written_share=0.55), calls * 3 // 4)
        airborne = islice(generate(2 * seed + 1, mix="frequency", written_share=0.2), calls // 4)
        samples = [*map(sample_of, chain(ground, airborne)), *extra]
        vocabulary = list(trained[0].vocabulary) if trained else None
        trained.append(train_network(samples, EPOCHS, seed, vocabulary=vocabulary, progress=progress))
    return Tagger(trained)
