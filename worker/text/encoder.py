"""The optional sentence encoder. Only this module needs sentence-transformers, and only when it is used."""

from collections.abc import Callable, Sequence

import numpy as np

from worker.errors import SettingsError
from worker.numeric.kernels import THREADS, Floats

_CHARACTERS = 1000  # more than most models read; the rest would only be tokenised and thrown away

Encode = Callable[[Sequence[str]], Floats]


def load_encoder(model: str) -> Encode:
    """`model` is a hub name or a folder. The result gives a unit vector for each text."""
    try:
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise SettingsError('--encoder needs the encoder extra: pip install ".[encoder]"') from error
    logging.disable_progress_bar()
    torch.set_num_threads(THREADS)
    try:
        encoder = SentenceTransformer(model)
    except Exception as error:  # the hub, the network and each file format raise their own
        raise SettingsError(f"cannot load the encoder {model}: {str(error).partition(chr(10))[0]}") from error

    def encode(texts: Sequence[str]) -> Floats:
        openings = [text[:_CHARACTERS] for text in texts]
        return np.asarray(
            encoder.encode(openings, normalize_embeddings=True, show_progress_bar=False), np.float32
        )

    return encode
