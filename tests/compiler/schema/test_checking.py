import pytest

from fsm_call import PromptError
from fsm_call.compiler.schema.checking import check_call
from tests.support import call_text, one_value

DATE, TIME = ({"type": "string", "format": name} for name in ("date", "time"))


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"type": "integer", "enum": [1], "nullable": True}, None, 2),
        ({"minimum": 0, "exclusiveMinimum": True}, 0.5, 0),
        ({"maximum": 10, "exclusiveMaximum": False}, 10, 11),
        ({"items": [{"type": "integer"}], "additionalItems": False}, [1], [1, 2]),
        ({"pattern": r"^\p{L}+$"}, "éa", "ab\n"),
        ({"pattern": r"^(\d)\1$"}, "22", "23"),
        ({"oneOf": [DATE, TIME]}, "2024-02-29", "2023-02-29"),
        ({"divisibleBy": 5, "required": True}, 10, 7),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "contains": {}, "minContains": 2}, [1, 2], [1]),
        ({"dependencies": {"a": ["b"]}}, {"a": 1, "b": 1}, {"a": 1}),
    ],
)
def test_the_check_after_decoding_reads_a_schema_as_the_compiler_does(schema, valid, invalid):
    parameters = one_value(schema)[0]["parameters"]
    check_call(parameters, call_text({"v": valid}))
    with pytest.raises(PromptError, match="breaks"):
        check_call(parameters, call_text({"v": invalid}))
