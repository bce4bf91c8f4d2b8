"""Runs docs/search.md as a reader would."""

import re
from pathlib import Path

import huggingface_hub
import numpy as np

ROOT = Path(__file__).resolve().parents[3]
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ANSWER = "## Length\n\nTo keep a long document from being cut off, split it into chunks that fit."
PAGES = {
    "ferries.md": "# Ferries\n\nThey leave each hour.\n\n## Tickets\n\n" + "Pay on board. " * 100,
    "guide/text.md": f"# Text\n\nA document is a file in UTF-8.\n\n{ANSWER}\n",
    "guide/garden.md": "# Garden\n\nCut off the dead branches, and keep the hedge low.\n",
}


def export_to_onnx(model, path):
    """Mirrors of the hub may hold only a model's weights."""
    import torch

    names = ["input_ids", "attention_mask", "token_type_ids"]
    example = tuple(torch.ones((2, 5), dtype=torch.int64) for _ in names)
    axes = {name: {0: "rows", 1: "columns"} for name in names}
    torch.onnx.export(model, example, path, input_names=names, dynamic_axes=axes, dynamo=False)
    return path


def test_the_page_finds_the_answer(tmp_path, monkeypatch):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    for name, text in PAGES.items():
        (tmp_path / "manual" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "manual" / name).write_text(text)
    model = AutoModelForSequenceClassification.from_pretrained(
        RERANKER, attn_implementation="eager"
    )
    exported = export_to_onnx(model, str(tmp_path / "reranker.onnx"))
    download = huggingface_hub.hf_hub_download

    def find(name, file, **options):
        is_export = (name, file) == (RERANKER, "onnx/model.onnx")
        return exported if is_export else download(name, file, **options)

    theirs = AutoTokenizer.from_pretrained(RERANKER)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", find)
    monkeypatch.chdir(tmp_path)
    page = {}
    text = (ROOT / "docs/search.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), page)
    assert page["best"] == page["nearest"][0] == ANSWER
    pairs = theirs(
        [(page["query"], each) for each in page["nearest"]], padding=True, return_tensors="pt"
    )
    np.testing.assert_allclose(page["scores"], model(**pairs).logits[:, 0].detach(), atol=1e-3)
