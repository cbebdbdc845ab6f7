"""Trains the thesis's recogniser from nothing, on a lab's own corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from string import ascii_lowercase

import torch
from torch.nn.utils.rnn import pad_sequence

from taxiline.radio.audio_file import read_audio
from taxiline.speech.download import Progress
from taxiline.speech.mel import log_mel
from taxiline.speech.ngram import count_ngram
from taxiline.speech.pieces import BLANK, WORD_START, Pieces
from taxiline.speech.tds import MEL_BANDS, TdsNetwork, TdsRecogniser, soft_window
from taxiline.training.head_training import optimise, shuffled_batches
from taxiline.training.manifest import Recording
from taxiline.training.metrics import word_error_percent

PIECE_COUNT = 300
FRAMES_A_BATCH = 3000
RATE = 2e-3
LABEL_SMOOTHING = 0.05
SOFT_WINDOW_SHARE = 0.4  # of the training
_PADDING = -100


def learn_pieces(texts: Sequence[str], count: int) -> Pieces:
    """Byte-pair encoding: joins the commonest neighbours until there are `count` pieces."""
    names = ["<blank>", WORD_START, "'", *ascii_lowercase]
    words = Counter(word for text in texts for word in text.split()).most_common(3000)
    while len(names) < count:
        pieces, neighbours = Pieces(names), Counter[str]()
        for word, uses in words:
            neighbours.update({a + b: uses for a, b in pairwise(pieces.merges(word)[-1])})
        if not neighbours:
            break
        names += [name for name, _ in neighbours.most_common(min(8, count - len(names)))]
    return Pieces(names)


def train_tds(recordings: Sequence[Recording], size: str, epochs: int, progress: Progress) -> TdsRecogniser:
    torch.manual_seed(0)
    texts = [recording.text for recording in recordings]
    pieces, pairs = learn_pieces(texts, PIECE_COUNT), []
    for recording in recordings:
        pairs.append((recording.text, log_mel(read_audio(recording.path), MEL_BANDS).astype("float16")))
        progress("Reading the recordings", len(pairs), len(recordings))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = TdsNetwork(size, len(pieces)).to(device)
    batches = shuffled_batches(pairs, epochs, FRAMES_A_BATCH)

    def loss_of(index: int) -> torch.Tensor:
        mel = pad_sequence([torch.from_numpy(array).float() for _, array in batches[index]], batch_first=True)
        wanted = [torch.tensor([*pieces.encode(text), BLANK]) for text, _ in batches[index]]
        targets = pad_sequence(wanted, batch_first=True, padding_value=_PADDING).to(device)
        encoded, window = network.encode(mel.to(device)), None
        if index < SOFT_WINDOW_SHARE * len(batches):
            window = soft_window(encoded.shape[1], torch.tensor(list(map(len, wanted))), targets.shape[1]).to(device)
        before = torch.nn.functional.pad(targets.clamp(min=BLANK), (1, -1), value=BLANK)
        logits, _ = network.decode(encoded, before, bias=window)
        return torch.nn.functional.cross_entropy(logits.transpose(1, 2), targets, label_smoothing=LABEL_SMOOTHING)

    optimise(network, loss_of, len(batches), RATE if size == "small" else RATE / 4, progress)
    return TdsRecogniser(network.cpu(), pieces, count_ngram(pieces, texts))


def decoding_rows(recogniser: TdsRecogniser, recordings: Sequence[Recording]) -> Iterator[dict[str, object]]:
    for decoding, beam_size in ("greedy", 1), ("n-gram beam", recogniser.beam_size):
        hear = TdsRecogniser(recogniser.network, recogniser.pieces, recogniser.ngram, beam_size)
        heard = [" ".join(w.text for w in next(hear(read_audio(r.path), r.context)).words) for r in recordings]
        errors = word_error_percent([recording.text for recording in recordings], heard)
        yield {"decoding": decoding, "held_out_calls": len(recordings), "word_errors": errors}
