"""Steinmetz et al.'s baselines: separate feed-forward nets for intents and for slots."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from taxiline.language.labels import INTENTS, SLOTS
from taxiline.language.network import feed_forward
from taxiline.training.language_training import Sample, positive_weights, vocabulary_of

WIDTH = 100
TOKENS_BEFORE = 5
BATCH_ROWS = 128


class _Net(nn.Module):
    """Three hidden layers. Summing embeddings is the first layer's product with counts, without all the zeros."""

    def __init__(self, input_count: int, label_count: int) -> None:
        super().__init__()
        self.first = nn.EmbeddingBag(input_count + 1, WIDTH, mode="sum", padding_idx=0)
        nn.init.normal_(self.first.weight, std=0.05)
        self.rest = feed_forward(WIDTH, WIDTH, WIDTH, label_count)

    def forward(self, rows: Tensor) -> Tensor:
        return self.rest(self.first(rows).relu())


def _predict(rows: Tensor, labels: np.ndarray, test_rows: Tensor, input_count: int, epochs: int) -> np.ndarray:
    torch.manual_seed(0)
    net, targets = _Net(input_count, labels.shape[1]), torch.from_numpy(labels).float()
    optimiser, loss = (
        torch.optim.Adam(net.parameters(), 2e-3, fused=True),
        nn.BCEWithLogitsLoss(pos_weight=positive_weights(labels)),
    )
    for _ in range(epochs):
        for batch in torch.randperm(len(rows)).split(max(BATCH_ROWS, len(rows) // 400)):
            optimiser.zero_grad()
            loss(net(rows[batch]), targets[batch]).backward()
            optimiser.step()
    with torch.no_grad():
        return net(test_rows).numpy() > 0


def baseline_predictions(train: Sequence[Sample], test: Sequence[Sample], epochs: int) -> tuple[np.ndarray, np.ndarray]:
    """Intents from a call's token counts, and slots from each token and the five before it."""
    index = {shape: number for number, shape in enumerate(vocabulary_of(train), 1)}

    def numbered(samples: Sequence[Sample]) -> list[Tensor]:
        return [torch.tensor([index.get(token.shape, 1) for token in sample.tokens]) for sample in samples]

    def counts(samples: Sequence[Sample]) -> Tensor:
        return nn.utils.rnn.pad_sequence(numbered(samples), batch_first=True)

    def windows(samples: Sequence[Sample]) -> Tensor:
        rows = torch.cat(
            [nn.functional.pad(call, (TOKENS_BEFORE, 0)).unfold(0, TOKENS_BEFORE + 1, 1) for call in numbered(samples)]
        )
        return torch.where(rows > 0, rows + torch.arange(TOKENS_BEFORE + 1) * len(index), 0)

    intents = np.stack([sample.call_labels[: len(INTENTS)] for sample in train])
    slots = np.vstack([sample.token_labels[:, : len(SLOTS)] for sample in train])
    return (
        _predict(counts(train), intents, counts(test), len(index), epochs),
        _predict(windows(train), slots, windows(test), len(index) * (TOKENS_BEFORE + 1), epochs),
    )
