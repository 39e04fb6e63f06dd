"""What can go wrong, in terms that a user can act on."""


class InputError(ValueError):
    """Bad definitions, prompts, files or options. The message names the place and the cause."""


class PromptError(InputError):
    """One prompt has no result. The others are not affected."""


class ModelError(RuntimeError):
    """A model or its tokenizer could not be loaded."""


class MissingExtra(ImportError):
    def __init__(self, extra: str) -> None:
        super().__init__(f"this needs the '{extra}' extra; in a clone of fsm-call, run: pip install '.[{extra}]'")
