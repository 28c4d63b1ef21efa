"""Fills a folder with the models, for a server that cannot reach Hugging Face."""

from pathlib import Path

from bezial_server.graph.models.cache import fetch
from bezial_server.graph.models.catalogue import EMBEDDING, ENTAILMENT
from bezial_server.graph.models.encoder import load_encoder
from bezial_server.graph.models.types import ModelUnavailableError


def download_models(folder: Path) -> None:
    """Each model is also converted and loaded once, so the folder is known to work and may be read-only."""
    for model in (EMBEDDING, ENTAILMENT):
        try:
            fetch(model, folder / model.folder_name)
        except Exception as error:  # the hub's errors and its HTTP library's share no narrower base
            raise ModelUnavailableError(
                f"Cannot download {model.repository}: {str(error).rstrip('.')}. "
                f"Check the connection to huggingface.co, and that {folder} can be written."
            ) from error
        load_encoder(model, folder)
