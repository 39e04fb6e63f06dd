import re

import pytest
from tokenizers import AddedToken, Tokenizer

from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from tests.decoding.followers import SOURCES
from tests.support import GRANITE, write_json


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """A folder for each template, with one tokenizer that has the control tokens of them all."""
    from transformers import PreTrainedTokenizerFast

    sources = {name: path.read_text() for name, path in SOURCES.items()}
    controls = re.findall(r"<\|\w+\|>|<\w+_of_turn>|\[/?[A-Z_]{4,}\]", "".join(sources.values()))
    tokenizer = Tokenizer.from_file(str(resolve(GRANITE, Part.TOKENIZER).tokenizer_file))
    tokenizer.add_special_tokens(["<s>", "</s>", *dict.fromkeys(controls)])
    tokenizer.add_tokens([AddedToken("\n\n\n\u2003", special=False, normalized=False)])
    root = tmp_path_factory.mktemp("templates")
    tokenizer.save(str(root / "tokenizer.json"))
    for name, source in sources.items():
        (root / name).mkdir()
        (root / name / "tokenizer.json").symlink_to(root / "tokenizer.json")
        write_json(root / name / "tokenizer_config.json", {"bos_token": "<s>", "eos_token": "</s>"})
        (root / name / "chat_template.jinja").write_text(source)
    return root, PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>")
