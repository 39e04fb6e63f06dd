import pytest

from tests.support import client_of, speaking

BODY = {"messages": [{"role": "user", "content": "Hi"}]}
APP = "http://localhost:5173"


@pytest.fixture(scope="module")
def decoder(qwen):
    return speaking(qwen, lambda _: ["Hello"])


@pytest.mark.parametrize(
    ("headers", "options", "status"),
    [
        ({}, {}, 200),
        ({"origin": "http://localhost:8000"}, {}, 200),
        ({"host": "[::1]:8000", "origin": "http://[::1]:8000"}, {"address": "::1"}, 200),
        ({"origin": "https://other.example"}, {}, 403),
        ({"origin": "https://other.example", "content-type": "text/plain"}, {"address": "0.0.0.0"}, 403),
        ({"origin": "null"}, {}, 403),
        ({"origin": APP}, {}, 403),
        ({"origin": APP}, {"origins": [APP]}, 200),
        ({"origin": "http://localhost:5174"}, {"origins": [APP]}, 403),
        ({"host": "other.example:8000", "origin": "http://other.example:8000"}, {}, 400),
        ({"host": "tools.example"}, {"origins": ["https://tools.example"]}, 200),
        ({"host": "tools.example"}, {"address": "0.0.0.0"}, 200),
    ],
)
def test_only_admitted_pages_and_hosts_are_served(decoder, headers, options, status):
    with client_of(decoder, **options) as client:
        assert client.post("/v1/chat/completions", json=BODY, headers=headers).status_code == status


def test_an_admitted_page_passes_the_preflight_and_reads_the_reply(decoder):
    asked = {"origin": APP, "access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    with client_of(decoder, origins=[APP], api_key="k") as client:
        preflight = client.options("/v1/chat/completions", headers=asked)
        refused = client.post("/v1/chat/completions", json=BODY, headers={"origin": APP})
    assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (200, "authorization")
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, APP)


@pytest.mark.parametrize("origin", ["*", "localhost:5173", "http://localhost:5173/app"])
def test_what_is_no_origin_is_refused(cli, origin):
    result = cli("serve", "--allow-origin", origin)
    assert result.exit_code == 2 and "is not an origin" in result.stderr
