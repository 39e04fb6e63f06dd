"""The sizes past which input is refused. docs/limits.md lists them for users."""

DEFINITION_BYTES = 32 * 2**20
PROMPT_FILE_BYTES = 512 * 2**20
COMPILED_BYTES = 2**30
FUNCTIONS = 10_000
JSON_NESTING = 128  # of the definitions themselves; a nested object takes two levels
VALUE_NESTING = 48  # of the arguments, which are the first level
NO_DEPTH = VALUE_NESTING  # as the depth of recursive and free-form values, it holds nothing back
PRINTED_DEPTH = 4  # a regex needs some depth, and gets this if none was given
DEFAULT_TOKENS = 512  # of one call
SMALLEST_REPLY = 16  # tokens of context that a prompt must leave
REF_CHAIN = 64
PATTERN_LENGTH = 20_000
PATTERN_NESTING = 50
ALTERNATIVES = 2_000  # that one value's combinators expand to
SCHEMA_STEPS = 200_000  # values visited and merged for one function
GRAPH_STATES = 10_000  # of one uniqueItems, multipleOf, property count or inner lookahead
DISTINCT_MINIMUM = 200  # `minItems` beside `uniqueItems`; the shortest such list takes long to find
FRAGMENT_STATES = 100_000  # of one string or number
FUNCTION_STATES = 500_000
STATES = 3_000_000
TRIE_STEPS = 300_000_000  # about 600 states that each allow most of Qwen's vocabulary
SHORTEST_CALL = 150_000  # bytes
