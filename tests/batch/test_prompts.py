import pytest

from fsm_call import InputError
from fsm_call.batch.prompts import read_prompts

WANTED = ["Café, s'il vous plaît", "你好; ok"]
A, B = WANTED
FORMS = {
    "a.json": f'[{{"prompt": "{A}"}}, "{B}"]',
    "b.json": f'\ufeff[\r\n{{" Prompt ": "{A}", "note": 1}},\r\n\r\n{{"PROMPT": "{B}"}}]',
    "c.jsonl": f'{{"prompt": "{A}"}}\r\n\n"{B}"',
    "d.txt": f"\ufeff{A}\r\n\r\n{B}",
    "e.csv": f'prompt\n"{A}"\n{B}\n',
    "f.csv": f'\ufeffMy prompts;;\r\n;;\r\nID; Prompt ;x\r\n1;{A};\r\n;;\r\n2;"{B}";y',
    "strings": f'"{A}"\r\n\n"{B}"',
    "g.tsv": f"x\tprompt\n1\t{A}\n\n2\t{B}\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name].encode())
    assert [record.prompt for record in read_prompts(str(tmp_path / name)).records] == WANTED


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("p.txt", "ok\ncafé".encode("latin-1"), "line 2: is not UTF-8"),
        ("p.json", b'["a",\n"b",\n]', "line 2, column 4: invalid JSON: a trailing comma"),
        ("p.json", b'["a",\n5]', "line 2: expected text"),
        ("p.json", b'[{"prompt": "a", "Prompt": "b"}]', 'more than one "prompt"'),
        ("p.json", b'[{"prompt": "a", "functions": "/etc/passwd"}]', '"functions" must be a list'),
        ("p.jsonl", b'"a"\n{"prompt": "b",}\n', "line 2, column 15: invalid JSON: a trailing comma"),
        ("p.csv", b"id,prompt\n1,add 1, 2\n", "line 2: has more cells"),
        ("p.csv", b'id,prompt\n1,ok\n2,"open\n', "line 3: broken quoting"),
        ("p.csv", b"text\nhello\n", 'no header row has a "prompt" column'),
        ("p.txt", b"id,prompt\n1,hello\n", "looks like the header of a table"),
        ("p", b"My list\nid,prompt\n1,hello\n", "line 2: looks like the header of a table"),
        ("p", b'[\n1,\n"a"]', "line 2: expected text"),
        ("p.csv", b"Batch 3,prompt,tests\nid,x,prompt\n1,a,hi\n", "lines 1 and 2 both have"),
        ("p.jsonl", b'{"id": 1e999, "prompt": "a"}', '"id" is too large'),
        ("p.txt", b" \n", "is empty"),
    ],
)
def test_what_is_broken_or_ambiguous_is_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError) as caught:
        read_prompts(str(tmp_path / name))
    assert str(caught.value).startswith(str(tmp_path / name)) and message in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text", "prompts"),
    [
        ("a.txt", '{"id": 1, "prompt": "a"}\n{"prompt": "b"}\n', ["a", "b"]),
        ("a.txt", '[\n "a",\n "b"\n]', ["a", "b"]),
        ("a.txt", '{"x": 1} is what?\n"b"', ['{"x": 1} is what?', '"b"']),
        ("a.txt", '{\n "id": 1,\n "prompt": "a"\n}\n', ["a"]),
        ("a.jsonl", '{"prompt": "a", "tools": []}', ["a"]),
        ("a.yaml", "- no\n- 12\n- prompt: true\n  id: 3", ["no", "12", "true"]),
        ("a.csv", 'prompt\r\nhello, you\r\n"a, ""b"""\r\n"c" is it\r\n,,\r\n', ["hello, you", 'a, "b"', '"c" is it']),
        (
            "a.tsv",
            'prompt\tid\n"Hi" she said\t1\n"open\t2\nsay "b"\t\n"two\nlines"\t4',
            ['"Hi" she said', '"open', 'say "b"', "two\nlines"],
        ),
    ],
)
def test_untidy_files(tmp_path, name, text, prompts):
    (tmp_path / name).write_bytes(text.encode())
    assert [record.prompt for record in read_prompts(str(tmp_path / name)).records] == prompts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\\rtf1\\ansi a}", "is RTF"),
        ("# mine\n- prompt: a", "like YAML"),
        ("tests:\n  - prompt: a", "like YAML"),
        ('{"prompt": "a"}\n{"prompt": "b', "line 2"),
        ('[\n "a",\n]', "trailing comma"),
    ],
)
def test_other_formats_are_named(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_prompts(str(tmp_path / "a.txt"))


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.tsv", 'prompt\tid\nfirst\t1\n"open\t2\nnine inches, 9"\t3\n'), ("a.csv", 'prompt\nfirst\n"open\nshut\n9"\n')],
)
def test_a_quote_that_may_swallow_rows_is_warned_of(tmp_path, caplog, name, text):
    (tmp_path / name).write_text(text)
    assert len(read_prompts(str(tmp_path / name)).records) == 2
    assert f"{name}: line 3: a quoted cell runs over" in caplog.text


def test_a_record_s_tools_are_its_functions(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"prompt": "a", "tools": [{"name": "f"}]}')
    assert list(read_prompts(str(tmp_path / "a.jsonl")).records[0].functions.by_name) == ["f"]


@pytest.mark.parametrize(
    "members",
    [
        '"toolConfig": {"tools": [{"name": "f"}]}',
        '"tools": [{"name": "f"}], "toolConfig": {"functionCallingConfig": {}}',
    ],
)
def test_only_a_tool_config_that_lists_tools_is_read_as_functions(tmp_path, members):
    (tmp_path / "a.jsonl").write_text(f'{{"prompt": "a", {members}}}')
    assert list(read_prompts(str(tmp_path / "a.jsonl")).records[0].functions.by_name) == ["f"]
