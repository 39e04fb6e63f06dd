"""What can go wrong, in terms that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad definitions, prompts, files or options. The message names the place and the cause."""


class Refusals(InputError):
    """One message for each function that is refused."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class PromptError(InputError):
    """One prompt has no result. The others are not affected."""


class NoLanguageModel(PromptError):
    """A request needs the language model, and a bundle has none."""


class OtherVocabulary(InputError):
    """A compiled set was made for another model."""

    model = ""  # that one, if it has a name


class ModelError(RuntimeError):
    """A model or its tokenizer could not be loaded."""

    @classmethod
    def loading(cls, name: str, what: str, error: Exception) -> "ModelError":
        """With the first line of a library's error, which may run to pages."""
        cause = str(error).strip().partition("\n")[0]
        return cls(f"{name}: the {what} can't be loaded: {cause}")


class MissingExtra(ImportError):
    def __init__(self, extra: str, what: str = "this") -> None:
        super().__init__(f"{what} needs the '{extra}' extra; in a clone of fsm-call, run: pip install '.[{extra}]'")


@contextmanager
def needing(extra: str, what: str = "this") -> Iterator[None]:
    """Around the imports of what an extra installs."""
    try:
        yield
    except ModuleNotFoundError:
        raise MissingExtra(extra, what) from None
