"""The Hub and tiktoken's downloads, against a server of the tests' own on 127.0.0.1."""

import json
import os
import re
import threading
from base64 import b64encode
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import huggingface_hub
import pytest
import tiktoken
from huggingface_hub import constants, file_download, hf_api
from support import DATA, load, reference
from tiktoken.load import load_tiktoken_bpe

import tokviz
from tokviz.formats import downloads


def toy(first):
    return json.dumps({"model": {"type": "BPE", "vocab": {"a": first, "b": 1 - first}, "merges": []}}).encode()


SPIECE = (DATA / "t5/spiece.model").read_bytes()
CONFIG = b'{"pad_token": "<pad>"}'
OTHERS = dict.fromkeys(["model.safetensors", "weights.model", "tokenization.py", "onnx/vocab.txt"], b"no")
REPOSITORIES = {
    ("both", "main"): {"tokenizer.json": toy(0), "spiece.model": SPIECE, "tokenizer_config.json": CONFIG, **OTHERS},
    ("both", "v2"): {"tokenizer.json": toy(1), "text/tokenizer.json": toy(0), "text/chat_template.jinja": b"hi"},
    ("t5", "main"): {"spiece.model": SPIECE, "config.json": b'{"model_type": "t5"}', **OTHERS},
    ("weights", "main"): OTHERS,
    ("gguf", "main"): {"model-Q4.gguf": b"GGUF"},
}
ROUTES = r"/api/models/(?:o/)?(\w+)(?:/revision/(.+))?()|/(?:o/)?(\w+)/resolve/(\w+)/(.+)"
RANKS = b"YQ== 0\nYg== 1\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        if self.server.hangs_on and self.server.hangs_on in path:
            self.server.released.wait()
        elif path == "/ranks":
            self.answer(200, RANKS)
        elif found := re.fullmatch(ROUTES, path):
            self.from_repository(found[1] or found[4], found[2] or found[5] or "main", found[6])
        else:
            self.answer(404)

    do_HEAD = do_GET

    def from_repository(self, repo, revision, name):
        files, commit = REPOSITORIES.get((repo, revision)), sha1(revision.encode()).hexdigest()
        if repo == "busy" or (name and name == self.server.withholds):
            self.answer(429 if repo == "busy" else 403)
        elif files is None:
            known = "RevisionNotFound" if (repo, "main") in REPOSITORIES else "RepoNotFound"
            self.answer(404, **{"X-Error-Code": "GatedRepo" if repo == "gated" else known})
        elif name is None:
            listing = {"id": f"o/{repo}", "sha": commit, "siblings": [{"rfilename": each} for each in files]}
            self.answer(200, json.dumps(listing).encode())
        else:
            self.server.fetched.add(name)
            self.answer(200, files[name], ETag=sha1(files[name]).hexdigest(), **{"X-Repo-Commit": commit})

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for key, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.fetched, server.hangs_on, server.released = set(), None, threading.Event()
    server.withholds = None
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    for module in (constants, file_download):  # before 1.0, the second has a copy
        monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    yield server
    server.released.set()
    go_down(server)


def go_down(server):
    server.shutdown()
    server.server_close()


def test_revision_subfolder_and_format(server):
    assert tokviz.load("o/both").encode("a<pad>") == [0, 2]
    assert server.fetched == {"tokenizer.json", "tokenizer_config.json"}
    assert tokviz.load("o/both", revision="v2").encode("a") == tokviz.load("o/both@v2").encode("a") == [1]
    inner = tokviz.load("o/both", revision="v2", subfolder="text")
    assert (inner.name, inner.encode("a"), inner.encoder.about) == ("o/both@v2:text", [0], {"chat_template": "hi"})
    assert tokviz.load("o/both@v2:text+greedy-trie").encode("a") == [0]
    assert tokviz.load("o/both", format="sentencepiece").scheme == "unigram"


def test_a_repository_without_tokenizer_json_is_read_as_a_folder(server):
    assert tokviz.load("o/t5").encode("<extra_id_0></s>") == [32099, 1]
    assert server.fetched == {"spiece.model", "config.json"}
    go_down(server)
    assert tokviz.load("o/t5").encode("<extra_id_0></s>") == [32099, 1]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("o/gated", {}, "is gated"),
        ("o/missing", {}, "was not found"),
        ("gtp2", {}, "was not found.*Did you mean 'gpt2'"),
        ("o/busy", {}, "status 429. That means too many requests"),
        ("o/both", {"revision": "v9"}, "no branch, tag or commit 'v9'"),
        ("o/weights", {}, "^o/weights: it holds no tokenizer file"),
        ("o/both", {"format": "vocab.txt"}, "^o/both: it holds no vocab.txt file"),
        ("o/both", {"subfolder": "../x"}, "inside the repository"),
        ("o/gguf", {}, "never fetches"),
        ("gpt2", {"revision": "v2"}, "for a Hub id"),
        (DATA / "gpt2", {"revision": "v2"}, "for a Hub id"),
    ],
)
def test_refusals(source, options, message, server):
    with pytest.raises(tokviz.TokvizError, match=message):
        tokviz.load(source, **options)
    assert not server.fetched


def test_a_server_that_hangs(server, monkeypatch):
    tokviz.load("o/both")
    monkeypatch.setattr(downloads, "ANSWER_SECONDS", 0.2)
    monkeypatch.setattr(downloads, "ANSWER_SECONDS_IF_CACHED", 0.2)
    server.hangs_on = "/"
    assert tokviz.load("o/both").encode("a<pad>") == [0, 2]
    with pytest.raises(tokviz.TokvizError, match=r"no answer in time|Timeout"):
        tokviz.load("o/t5")


def test_a_download_that_hangs(server, monkeypatch):
    monkeypatch.setattr(downloads, "DOWNLOAD_SECONDS", 0.2)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: server.released.wait())
    with pytest.raises(tokviz.TokvizError, match="no answer in time"):
        tokviz.load("o/t5")


def test_a_half_filled_cache_is_never_taken_for_the_whole(server, tmp_path):
    huggingface_hub.hf_hub_download("o/t5", "spiece.model")
    tokviz.load("o/both", format="sentencepiece")
    huggingface_hub.hf_hub_download("o/both", "tokenizer.json", revision="v2")
    go_down(server)
    with pytest.raises(tokviz.TokvizError, match=r"cache lacks its tokenizer\.json"):
        tokviz.load("o/both")
    with pytest.raises(tokviz.TokvizError, match="not known to hold all"):
        tokviz.load("o/t5")
    with pytest.raises(tokviz.TokvizError, match=r"cache lacks its tokenizer_config\.json"):
        tokviz.load("o/both@v2")


def test_a_download_that_lacks_the_config_is_an_error(server):
    server.withholds = "tokenizer_config.json"
    with pytest.raises(tokviz.TokvizError, match=r"status 403.*lacks its tokenizer_config\.json"):
        tokviz.load("o/both")


def test_an_id_with_no_owner(server):
    assert tokviz.load("both").encode("a<pad>") == [0, 2]
    assert tokviz.load("both@v2+greedy-trie").encode("a") == [1]


@pytest.fixture
def encoding(server, tmp_path, monkeypatch):
    def definition():
        return {"mergeable_ranks": load_tiktoken_bpe(f"{server.url}/ranks"), "special_tokens": {}, "pat_str": "."}

    tiktoken.list_encoding_names()
    name = f"test_{server.server_port}"
    monkeypatch.setitem(tiktoken.registry.ENCODING_CONSTRUCTORS, name, definition)
    monkeypatch.delenv("TIKTOKEN_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return name


def test_tiktokens_cache_lasts(server, encoding, tmp_path):
    assert tokviz.load(encoding).encode("ba") == [1, 0]
    assert RANKS in [path.read_bytes() for path in (tmp_path / "tokviz/tiktoken").iterdir()]
    assert "TIKTOKEN_CACHE_DIR" not in os.environ


def test_tiktokens_download_has_a_time_limit(server, encoding, monkeypatch):
    monkeypatch.setattr(downloads, "TIKTOKEN_SECONDS", 0.2)
    server.hangs_on = "/"
    for _ in range(2):  # the first holds no lock that the second waits for
        with pytest.raises(tokviz.TokvizError, match="no answer in time"):
            tokviz.load(encoding)


@pytest.mark.reference
@pytest.mark.parametrize("name", ["gpt-4o-mini", "o3-mini", "gpt-4-0613", "gpt-oss-20b"])
def test_names_of_models(name):
    reference()
    text = "The otters 1234<|start|>"
    assert load(name).encode(text) == tiktoken.encoding_for_model(name).encode(text, allowed_special="all")


def test_whispers_empty_last_token(tmp_path):
    lines = [b"%s %d\n" % (b64encode(bytes([byte])), byte) for byte in range(256)]
    (tmp_path / "multilingual.tiktoken").write_bytes(b"".join(lines) + b"= 256\n")
    tok = tokviz.load(tmp_path, pattern="gpt2")
    assert (len(tok.vocabulary), tok.encode("a="), tok.decode([97, 256])) == (257, [97, 61], "a")
    assert tok.using("greedy-trie").encode("a=") == [97, 61]
    assert len(tokviz.vocab_stats(tok)) == 1
    tok.save(tmp_path / "again.tiktoken")
    assert (tmp_path / "again.tiktoken").read_bytes() == (tmp_path / "multilingual.tiktoken").read_bytes()
