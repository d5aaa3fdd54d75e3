"""`read_corpus`, and the files that people really have."""

import bz2
import csv
import glob
import gzip
import io
import json
import lzma
import pickle
import re
import sys
import tracemalloc
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from support import load, reference, tiktoken_gpt2

import tokviz
from tokviz import TokvizError, corpus_stats, read_corpus
from tokviz.cli import main
from tokviz.stats import counting
from tokviz.stats import rows as tables

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ROWS = [("en", "NA"), ("hi", "नमस्ते, दुनिया"), ("en", "007"), ("NA", 'a; "b",\r\n\tc '), ("en", "null"), ("hi", "1e3")]
RECORDS = [{"id": at, "lang": lang, "text": text} for at, (lang, text) in enumerate(ROWS)]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def delimited(delimiter=",", header=("id", "lang", "text")):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([header, *(record.values() for record in RECORDS)])
    return stream.getvalue()


def zipped(data):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", data)
        archive.writestr("__MACOSX/._a.csv", "")
    return stream.getvalue()


def zstd(data):
    return pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd").compress(data)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows_in(*arguments, **options):
    return list(read_corpus(*arguments, **options).to_frame().itertuples(index=False, name=None))


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


FILES = {
    "a.jsonl": lambda: JSONL,
    "windows.NDJSON": lambda: "\ufeff\r\n" + JSONL.replace("\n", "\r\n \r\n"),
    "null.json": lambda: '{"lang": "en", "text": null}\n' + JSONL.rstrip(),
    "a.csv": delimited,
    "a.tsv": lambda: delimited("\t"),
    "EXCEL.CSV": lambda: "\ufeff" + delimited(";", ("ID", " Lang ", "TEXT")) + ";;\r\n\r\n",
    "typed.csv": lambda: re.sub(r"(?m)^(\w+),(\w+),", r"\1, \2, ", delimited()),
    "hint.csv": lambda: "sep=;\r\n;;\r\n" + delimited(";"),
    "a.jsonl.gz": lambda: gzip.compress(JSONL.encode()),
    "a.tsv.bz2": lambda: bz2.compress(delimited("\t").encode()),
    "a.csv.XZ": lambda: lzma.compress(delimited().encode()),
    "a.csv.zip": lambda: zipped(delimited()),
    "a.jsonl.zst": lambda: zstd(JSONL[:50].encode()) + zstd(JSONL[50:].encode()),
    "a.parquet": lambda: pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_of_file_gives_the_same_rows(name):
    assert rows_in(write(name, FILES[name]()), by="lang") == ROWS


@pytest.mark.parametrize("name", [name for name in FILES if name.count(".") == 2 or "parquet" in name])
def test_a_cut_off_file_is_refused(name):
    with pytest.raises(TokvizError, match="damaged"):
        rows_in(write(name, FILES[name]()[:-12]))


def test_sources_in_memory():
    for source in (RECORDS, iter(RECORDS), pd.DataFrame(RECORDS), pd.DataFrame(RECORDS).astype({"text": "category"})):
        assert rows_in(source, "text", "lang") == ROWS
    assert rows_in(["one", "two words"]) == rows_in(pd.Series(["one", None, "two words"]).dropna())
    holes = pd.DataFrame({"year": [1999, None, 1999], "line": ["a", "b", None]})
    assert rows_in(holes, "line", by="year") == [("1999", "a"), ("(none)", "b")]


def test_folders_globs_and_lists(monkeypatch, tmp_path):
    write("data/1.jsonl", JSONL)
    write("data/more/2.csv", delimited())
    monkeypatch.setenv("HOME", str(tmp_path))
    for source in ("data", Path("data"), "~/data", "data/**", "data/**/*.*", ["data/1.jsonl", "data/more/2.csv"]):
        assert rows_in(source, by="lang") == ROWS * 2
    write("data/README.md", "about")
    for source in ("data", ["data"], glob.glob("data/*"), glob.iglob("data/*"), Path("data").iterdir()):
        with pytest.warns(UserWarning, match="Skipped README.md"):
            assert len(rows_in(source)) == 12


@pytest.mark.parametrize("names", [["data/1.jsonl", "data/2.jsnl"], ["dta"], ["data/1.jsonl", "my data"], ["2.csv"]])
def test_a_mistyped_name_is_never_counted(names):
    write("data/1.jsonl", JSONL)
    with pytest.raises(TokvizError, match="no such file"):
        read_corpus(names)


@pytest.mark.parametrize("text", ["~a\0b c", "~\ud800 x"])
def test_a_string_that_no_path_could_hold_is_a_text(text):
    assert list(read_corpus([text, "sea otter"]).rows()) == [(None, text), (None, "sea otter")]
    with pytest.raises(TokvizError, match="A path must be"):
        read_corpus(text)


def test_an_open_file_or_its_lines_are_not_taken_for_records():
    with write("a.jsonl", JSONL).open() as file, pytest.raises(TokvizError, match="not the open file"):
        read_corpus(file, column="text")
    with pytest.raises(TokvizError, match="must be one record"):
        read_corpus(JSONL.splitlines(), column="text")


def test_a_folder_with_a_description_of_its_data():
    write("data/a.jsonl", JSONL)
    write("data/meta.json", '{"description": "Otters"}')
    with pytest.raises(TokvizError, match=r"Which column of .*meta\.json"):
        rows_in("data")


def test_a_dask_frame_is_read_a_partition_at_a_time():
    import dask.dataframe as dd

    computed = []

    def part(at):
        computed.append(at)
        return pd.DataFrame(RECORDS[at : at + 2])

    frame = dd.from_map(part, [0, 2, 4], meta=pd.DataFrame(RECORDS).head(0))
    corpus = read_corpus(frame, by="lang")
    assert set(computed) == {0}
    assert list(corpus.to_frame().itertuples(index=False, name=None)) == ROWS
    assert corpus_stats(frame, "gpt2")["tokens"].sum() == sum(len(tiktoken_gpt2().encode(text)) for _, text in ROWS)


def test_what_only_looks_like_a_list_of_texts():
    import pyarrow

    for call, message in [
        (lambda: corpus_stats(pyarrow.table({"text": ["a"]}), "gpt2"), "not pyarrow's Table"),
        (lambda: tokviz.train(pd.DataFrame({"word": ["low"], "count": [5]}), 257), "For word counts, pass a dict"),
        (lambda: tokviz.train([["a b"], ["c"]], 257), "Item 1 of the corpus is itself a list"),
    ]:
        with pytest.raises(TokvizError, match=message):
            call()


@pytest.mark.parametrize("more", [0, 9000])
def test_where_a_long_text_is_cut_no_word_is_added(more):
    assert corpus_stats("猫である。" * 5000 + " a" * more, "gpt2", "smollm2")["words"].tolist() == [1 + more] * 2


def test_one_column_with_bare_commas_and_another_encoding():
    path = write("a.csv", 'Text\r\ncafé, au lait\r\n"a;b"\r\n'.encode("cp1252"))
    assert [text for _, text in rows_in(path, encoding="cp1252")] == ["café, au lait", "a;b"]
    with pytest.raises(TokvizError, match=r"line 2 is binary, or is not utf-8 text.*encoding="):
        read_corpus(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n', "line 3 is not one whole JSON"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}\n', "line 2 has no 'text'"),
        ("a.jsonl", '{"text": "a"}\n{"text": 7}\n', "line 2: the text must be a string"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "line 2 must be one record"),
        ("a.jsonl", '{"q": "a", "a": "b"}\n', "Which column.*'q', 'a'"),
        ("a.jsonl", "[" * 100_000, "line 1 is not one whole JSON"),
        ("a.jsonl", "\n", "no row with a text"),
        ("a.json", '[\n{"text": "a"}\n]', "pandas.read_json"),
        ("a.csv", 'text,n\n"a\nb\nc",1\nb, c,2\n', "line 5: the header has 2 cells, and this row 3"),
        ("a.csv", "n,text\n1,a\nb\n", "line 3: the header has 2 cells, and this row 1"),
        ("a.csv", "text,n,,\na,1,,\nb,c,2,\n", "line 3: the header has 2 cells"),
        ("a.csv", 'text,n\n"never closed,1\nb,2\n', "line 2: a cell opens with a quotation mark"),
        ("a.tsv", 'text\tn\n"Hi," she said\t1\n', "line 2: a cell opens with a quotation mark"),
        ("a.csv", "A first sentence.\nAnother.\n", "Which column"),
        ("a.csv", "Report\ntext;n\na;1\n", "Which column"),
        ("a.csv", "text,text\na,b\n", "2 columns called"),
        ("a.csv", "doc_id,lang\n1,en\n", "Which column"),
        ("a.jsonl", '{"title": "a"}\n{"title": "b", "text": "c"}\n', "Which column"),
        ("a.jsonl", '{"source": "sharegpt", "messages": [{"content": "a"}]}\n', "Which column"),
        ("a.csv", "id,label,score\n1,spam,0.5\n", "Which column"),
        ("a.tsv", 'id\ttext\n1\t"It opens\n2\tgoes on\n3\tand closes"\n', "line 2: the quotation marks here"),
        ("a.tsv", 'id\ttext\n1\t"Hello"\n', "line 2: the quotation marks here"),
        ("a.txt", "plain", "no data file"),
    ],
    ids=lambda value: value[:25],
)
def test_a_fault_is_named(name, content, message):
    with pytest.raises(TokvizError, match=message):
        rows_in(write(name, content))


@pytest.mark.parametrize(
    ("name", "start", "again"), [("a.jsonl", '{"text": "', "a"), ("a.csv", "text\n", "a"), ("a.csv", "text\n", '"\n",')]
)
def test_an_endless_row_is_refused_before_it_is_unpacked(name, start, again, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROW", 10_000)
    start = start.replace("text\n", "text,n\n")
    path = write(f"{name}.gz", gzip.compress(start.encode()) + gzip.compress(again.encode() * 10**6) * 100)
    tracemalloc.start()
    with pytest.raises(TokvizError, match="up to 10,000 characters"):
        read_corpus(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000


def test_long_rows_below_the_limit_are_read_and_parquets_above_it_are_not(monkeypatch):
    assert len(rows_in(write("a.csv", "text,n\n" + "a" * 200_000 + ",1\n"))[0][1]) == 200_000
    monkeypatch.setattr(tables, "MAX_ROW", 1000)
    for length in (1001, 100_000):
        with pytest.raises(TokvizError, match="up to 1,000 characters"):
            read_corpus(write("a.parquet", pd.DataFrame({"text": ["a" * length]}).to_parquet()))


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(TokvizError, match="pip install pyarrow"):
        read_corpus(write("a.parquet", "PAR1"))


def test_each_row_is_encoded_alone_and_pooled_by_its_value(monkeypatch):
    monkeypatch.setattr(counting, "BATCH", 50)
    expected = {}
    for lang, text in ROWS:
        expected[lang] = expected.get(lang, 0) + len(tiktoken_gpt2().encode(text))
    corpus = read_corpus(write("a.jsonl", JSONL), by="lang")
    frame = corpus_stats(corpus, "gpt2", "gpt2+add-eos")
    assert list(zip(frame["document"], frame["tokens"]))[:3] == list(expected.items())
    assert (frame["tokens"][3:].to_numpy() - frame["tokens"][:3].to_numpy()).tolist() == [3, 2, 1]
    with ProcessPoolExecutor(1) as pool:
        assert corpus_stats(corpus, "gpt2", "gpt2+add-eos", executor=pool).equals(frame)
    assert corpus_stats({"x": corpus}, "gpt2")["document"].tolist() == ["x/en", "x/hi", "x/NA"]


@pytest.mark.reference
def test_hindi_as_jsonl_costs_what_its_texts_cost():
    lines = reference("corpora/udhr/hin.txt").read_text(encoding="utf-8").splitlines()
    path = write("hindi.jsonl", "".join(json.dumps({"text": line}) + "\n" for line in lines))
    assert corpus_stats(read_corpus(path), "gpt2")["tokens"][0] == sum(len(tiktoken_gpt2().encode(x)) for x in lines)
    with pytest.warns(UserWarning, match="hindi.jsonl is read as plain text.*read_corpus") as caught:
        assert corpus_stats(path, "gpt2")["bytes"][0] == path.stat().st_size
    assert caught[0].filename == __file__


def test_every_function_takes_a_dataset_an_iterator_or_a_frame():
    texts = [text for _, text in ROWS]
    uses = [
        lambda corpus: tokviz.token_frequencies(corpus, "gpt2", "bert").to_csv(),
        lambda corpus: tokviz.scheme_disagreement(corpus, "gpt2").totals.to_csv(),
        lambda corpus: tokviz.train(corpus, 260).merges,
        lambda corpus: list(load("gpt2").restrict(corpus).vocabulary),
    ]
    for use in uses:
        assert use(read_corpus(RECORDS)) == use(read_corpus(iter(RECORDS))) == use(pd.DataFrame(RECORDS)) == use(texts)
    once = read_corpus(iter(RECORDS))
    assert "only once" in once._repr_html_()
    assert corpus_stats(once, "gpt2", "t5").equals(corpus_stats(pd.DataFrame(RECORDS), "gpt2", "t5"))
    with pytest.raises(TokvizError, match="used up"):
        corpus_stats(once, "gpt2")
    with pytest.raises(TokvizError, match="Which column of the DataFrame"):
        tokviz.train(pd.DataFrame({"question": ["a"], "answer": ["b"]}), 257)
    with pytest.raises(TokvizError, match="read_corpus"):
        corpus_stats(RECORDS, "gpt2")


def test_a_dataset_shows_and_pickles():
    corpus = read_corpus(write("a.jsonl", '{"text": "<b>", "lang": "en"}\n' + JSONL), by="lang")
    copy = pickle.loads(pickle.dumps(corpus))
    assert repr(copy) == "<Dataset 'a.jsonl', by 'lang'>" and copy.to_frame().equals(corpus.to_frame())
    assert "&lt;b&gt;" in copy._repr_html_() and "first 5 rows" in copy._repr_html_()


def test_a_name_given_as_text_warns(monkeypatch, tmp_path):
    write("texts/a.txt", "a")
    write("rows.csv", "text\na\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, way in {
        "texts": "Path",
        "~/texts/a.txt": "Path",
        "texts/*.txt": "glob",
        "rows.csv": "read_corpus",
    }.items():
        with pytest.warns(UserWarning, match=f"taken as text.*{way}"):
            corpus_stats(name, "gpt2")
    assert len(corpus_stats(["*", ".", "what?", "/* a */", "a\0", "a\ud800", ""], "gpt2")) == 7


def test_the_commands_take_column_and_by(capsys):
    write("a.csv", delimited(header=("title", "lang", "body")))
    assert main(["stats", "a.csv", "a.csv", "--column", "body", "--by", "lang", "--json"]) == 0
    first = json.loads(capsys.readouterr().out)[0]
    assert (first["document"], first["bytes"]) == ("en", 18)
    assert main(["stats", "a.csv", "--by", "lang"]) == 2
    assert "--column" in capsys.readouterr().err
    assert main(["train", "a.csv", "--column", "body", "-n", "258", "-o", "out.json"]) == 0
    expected = tokviz.train([text for _, text in ROWS], 258).tokenizer
    assert list(tokviz.load("out.json").vocabulary) == list(expected.vocabulary)
