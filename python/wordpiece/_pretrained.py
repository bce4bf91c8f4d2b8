"""The part of Tokenizer that comes from the Hugging Face hub, and goes to a model folder."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Self

from wordpiece import _core
from wordpiece._added_tokens import Token
from wordpiece._arguments import NO_LIMIT
from wordpiece._hub import TOKENIZER_FILES, locate
from wordpiece._model import Model, PathLike
from wordpiece._vocabulary import Vocabulary

# The attributes that save_pretrained writes to tokenizer_config.json.
_SETTINGS = (
    "model_max_length",
    "model_input_names",
    "padding_side",
    "truncation_side",
    "clean_up_tokenization_spaces",
)
_CLASS_OF_MODEL_TYPE = {
    "bert": "BertTokenizer",
    "distilbert": "DistilBertTokenizer",
    "mpnet": "MPNetTokenizer",
}
_SENTENCE_CONFIG = "sentence_bert_config.json"
_WITHOUT_EFFECT = ("use_fast", "trust_remote_code", "add_prefix_space")


class Pretrained(Vocabulary):
    name_or_path: str
    model_max_length: int

    @property
    def id2label(self) -> dict[int, str]:
        """The classes or tags in the model's config.json. It is empty if there are none."""
        return dict(enumerate(_core.all_labels(self._model.handle)))

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: PathLike,
        *,
        cache_dir: PathLike | None = None,
        revision: str | None = None,
        subfolder: str | None = None,
        token: str | bool | None = None,
        force_download: bool = False,
        local_files_only: bool = False,
        additional_special_tokens: list[Token] | None = None,
        extra_special_tokens: list[Token] | None = None,
        **options: Any,
    ) -> Self:
        """The constructor, with the keywords of transformers. It downloads a model if need be."""
        for keyword in _WITHOUT_EFFECT:
            options.pop(keyword, None)
        if "tokenize_chinese_chars" in options:
            options["split_cjk"] = options.pop("tokenize_chinese_chars")
        name = os.fspath(name_or_path)
        source = locate(
            name,
            cache_dir=cache_dir,
            revision=revision,
            subfolder=subfolder,
            token=token,
            force_download=force_download,
            local_files_only=local_files_only,
        )
        tokenizer = cls(source, **options)  # type: ignore[call-arg]
        tokenizer.name_or_path = name
        if special := additional_special_tokens or extra_special_tokens:
            tokenizer.add_special_tokens({"additional_special_tokens": special})
        return tokenizer

    def save_pretrained(self, save_directory: PathLike) -> tuple[str, ...]:
        """Writes a folder that this class and transformers load, and returns its files."""
        model = self._model
        if model.rules.dialect != "huggingface" or model.rules.max_word_length is not None:
            raise ValueError("a model folder cannot hold the bert dialect or a max_word_length")
        # config.json is the model's own. Beside a LoRA adapter, it would promise full weights.
        files = {name: model.contents[name] for name in TOKENIZER_FILES if name in model.contents}
        files.setdefault("vocab.txt", _core.vocab_text(model.handle))
        config = model.config("tokenizer_config.json")
        if "tokenizer.json" in files:  # It does not say which token has which role.
            config = self.special_tokens_map | config
        config |= {name: getattr(self, name) for name in _SETTINGS}
        config["tokenizer_class"] = _tokenizer_class(model)
        config["split_special_tokens"] = model.split_special_tokens
        _state_rules(model, config, files)
        files["tokenizer_config.json"] = json.dumps(config, indent=2).encode()

        folder = Path(save_directory)
        # The true limit would be lost without this file. One that is there is the model's own.
        if _SENTENCE_CONFIG in model.contents and not (folder / _SENTENCE_CONFIG).exists():
            limit = model.true_limit(self.model_max_length)
            stated = {"max_seq_length": limit if limit < NO_LIMIT else None}
            files[_SENTENCE_CONFIG] = json.dumps(stated).encode()
        folder.mkdir(parents=True, exist_ok=True)
        for name in {*TOKENIZER_FILES} - {*files}:
            (folder / name).unlink(missing_ok=True)  # An earlier tokenizer's would take precedence.
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return tuple(str(folder / name) for name in files)


def _tokenizer_class(model: Model) -> str:
    """The class with which transformers splits text as `model` does."""
    of_model = model.config("config.json")
    named = model.config("tokenizer_config.json").get("tokenizer_class")
    # The class of a model family brings its own template. This one takes the file's.
    otherwise = "PreTrainedTokenizerFast" if "tokenizer.json" in model.contents else "BertTokenizer"
    of_type = _CLASS_OF_MODEL_TYPE.get(of_model.get("model_type", ""), otherwise)
    return str(named or of_model.get("tokenizer_class") or of_type)


def _state_rules(model: Model, config: dict[str, Any], files: dict[str, bytes]) -> None:
    """Some classes of transformers read the rules from the config, others from tokenizer.json."""
    if description := model.config("tokenizer.json"):
        normalizer = description.get("normalizer") or {}
        if normalizer.get("type") != "BertNormalizer":
            rules = model.rules
            if {rules.do_lower_case, rules.strip_accents, rules.split_cjk} != {None}:
                raise ValueError(
                    "a model folder can hold do_lower_case, strip_accents or split_cjk only if "
                    "the model has a BertNormalizer"
                )
            return
        normalizer["lowercase"] = model.do_lower_case
        normalizer["strip_accents"] = model.strip_accents
        normalizer["handle_chinese_chars"] = model.split_cjk
        files["tokenizer.json"] = json.dumps(description, ensure_ascii=False).encode()
    config["do_lower_case"] = model.do_lower_case
    config["strip_accents"] = model.strip_accents
    config["tokenize_chinese_chars"] = model.split_cjk
