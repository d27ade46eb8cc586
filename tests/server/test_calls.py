from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx2
import pytest
from fastapi.testclient import TestClient
from libretranslatepy import LibreTranslateAPI
from toy_language import quick, toy_pairs, write_corpus

import jethro
from jethro.server import service, worker
from jethro.server.access import MAX_BODY_BYTES, Access
from jethro.server.catalogue import Catalogue, Options
from jethro.server.running import make_app
from jethro.server.worker import Order, Worker
from jethro.translation.sentences import SentenceSearch

LINE, TEXT = "La kato granda vidas la hundo.", "The big cat sees the dog."
EO_EN = {"source": "eo", "target": "en"}
OMEGAT = {
    "input": LINE,
    "srcLangCode": "EO",
    "trgLangCode": "en-US",
    "tokenCode": "0",
    "modelTag": "",
}


@pytest.fixture(scope="module")
def backwards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backwards")
    corpus = write_corpus(folder / "train", toy_pairs(200))
    options = {"source": "en", "target": "eo", "systems": "phrase", "config": quick()}
    return jethro.train(corpus, out=folder / "en-eo", threads=1, **options)


def client_of(*models, access=None):
    catalogue = Catalogue([model.folder for model in models], Options("phrase", threads=1))
    return TestClient(make_app(catalogue, access or Access()), base_url="http://localhost:5000")


@pytest.fixture
def client(copy, backwards):
    with client_of(copy, backwards) as client:
        yield client


def test_the_real_client_works_unchanged(serve, copy, backwards):
    api = LibreTranslateAPI(
        serve(copy.folder, backwards.folder, "--system", "phrase", "--api-key", "k"), "k"
    )
    assert api.translate(LINE, "eo", "en") == api.translate(LINE, "auto", "en") == TEXT
    assert api.translate(TEXT, "en", "eo") == LINE
    assert api.detect(TEXT) == [
        {"confidence": 100, "language": "en"},
        {"confidence": 0, "language": "eo"},
    ]
    assert api.languages() == [
        {"code": "eo", "name": "Esperanto", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": ["eo"]},
    ]


@pytest.mark.parametrize("way", ["json", "data", "params"])
def test_fields_come_in_any_of_three_ways_and_an_unneeded_key_is_ignored(client, way):
    reply = client.post(
        "/translate", **{way: {"q": LINE, "source": "EO", "target": "en", "api_key": "x"}}
    )
    assert reply.json() == {"translatedText": TEXT}


def test_a_list_makes_every_field_a_list(client):
    fields = {"q": [LINE, ""], "source": "auto", "target": "en", "alternatives": 2, "api_key": None}
    reply = client.post("/translate", json=fields).json()
    assert reply["translatedText"] == [TEXT, ""]
    assert reply["detectedLanguage"][0] == {"confidence": 100, "language": "eo"}
    assert [len({*each} - {TEXT, ""}) for each in reply["alternatives"]] == [2, 0]


def test_html_keeps_its_markup_and_a_request_may_bring_terms(client):
    page = '<meta charset="gbk"><p title="{}">{}</p><script>la</script>'
    html = page.format("La muso", "La <b>kato</b> vidas la hundo.")
    fields = EO_EN | {"q": html, "format": "html", "glossary": {"hundo": "<wölf>"}}
    assert client.post("/translate", json=fields).json()["translatedText"] == (
        page.format("The mouse", "The <b>cat</b> sees the &lt;wölf&gt;.")
    )


def test_a_suggestion_is_learnt_listed_and_forgotten(client, copy):
    pair = {"q": "La zebro vidas la kato.", "s": "The zebra sees the cat."}
    assert client.post("/suggest", data=EO_EN | pair).json() == {"success": True}
    assert [each.target for each in copy.taught] == [pair["s"]]
    reply = client.post("/translate", json=EO_EN | {"q": "La muso amas la zebro."})
    assert reply.json()["translatedText"] == "The mouse likes the zebra."
    assert client.post("/taught", json=EO_EN).json() == [pair]
    assert client.post("/forget", json=EO_EN | pair).json() == {"forgotten": 1}
    assert not copy.taught


def test_completing_and_explaining(client):
    reply = client.post("/complete", json=EO_EN | {"q": LINE, "prefix": "The huge c"})
    assert reply.json() == {"completions": ["The huge cat sees the dog."]}
    explanation = client.post("/explain", json=EO_EN | {"q": LINE}).json()
    assert [word["text"] for word in explanation["sentences"][0]["words"]][:3] == [
        "The",
        "big",
        "cat",
    ]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("../ä\r\n.txt", f"{LINE}\n\n", f"{TEXT}\n\n"),
        (
            "a.SRT",
            f"1\n00:00:01,000 --> 00:00:02,000\n{LINE}\n",
            f"1\n00:00:01,000 --> 00:00:02,000\n{TEXT}\n",
        ),
    ],
)
def test_a_file_is_translated_and_fetched(client, name, content, expected):
    reply = client.post("/translate_file", data=EO_EN, files={"file": (name, content.encode())})
    fetched = client.get(reply.json()["translatedFileUrl"])
    assert fetched.text == expected
    assert fetched.headers["content-disposition"].isascii()
    assert client.get("/download_file/guess").status_code == 404


def test_omegats_two_calls(client):
    assert client.get("/MTRestService/TranslateJson", params=OMEGAT).json() == {"translation": TEXT}
    assert client.get("/MTRestService/ListSupportedLanguagePairs").json() == ["eo-en", "en-eo"]


@pytest.mark.parametrize(
    ("path", "options", "status", "message"),
    [
        ("/translate", {"json": EO_EN}, 400, "field q"),
        ("/translate", {"json": EO_EN | {"q": ""}}, 400, "field q"),
        ("/translate", {"json": EO_EN | {"q": [1]}}, 400, "field q"),
        ("/translate", {"json": EO_EN | {"q": "a", "target": "fr"}}, 400, "no model for eo to fr"),
        ("/translate", {"json": EO_EN | {"q": "a", "format": "pdf"}}, 400, "text or html"),
        ("/translate", {"json": EO_EN | {"q": "a", "alternatives": -1}}, 400, "whole number"),
        ("/translate", {"json": EO_EN | {"q": "a", "glossary": {"a": 1}}}, 400, "field glossary"),
        ("/translate", {"json": []}, 400, "JSON object"),
        (
            "/translate",
            {"content": '{"q": "\\ud800"}', "headers": {"content-type": "application/json"}},
            400,
            "UTF-8",
        ),
        ("/translate", {"json": EO_EN | {"q": "a" * 100_001}}, 413, "100,000"),
        ("/translate", {"json": EO_EN | {"q": ["a"] * 1001}}, 413, "1,000 texts"),
        ("/translate", {"content": b"a" * (MAX_BODY_BYTES + 1)}, 413, "bytes"),
        ("/explain", {"json": EO_EN | {"q": "a" * 5001}}, 413, "5,000"),
        ("/suggest", {"json": EO_EN | {"q": "a", "s": " "}}, 400, "an empty side"),
        (
            "/translate_file",
            {"data": EO_EN, "files": {"file": ("a.exe", b"")}},
            400,
            "a.exe must be",
        ),
        (
            "/translate_file",
            {"data": EO_EN, "files": {"file": ("my.po", b"x")}},
            400,
            "my.po, line 1",
        ),
        ("/nowhere", {}, 404, "Not Found"),
    ],
)
def test_a_mistake_gets_its_status_and_a_message(client, path, options, status, message):
    reply = client.post(path, **options)
    assert reply.status_code == status
    assert message in reply.json()["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "http://localhost:8000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": "other.example:5000", "origin": "http://other.example:5000"},
    ],
)
def test_another_site_can_neither_teach_nor_read(client, copy, headers):
    replies = (
        client.post("/suggest", data=EO_EN | {"q": "a", "s": "b"}, headers=headers),
        client.get("/MTRestService/TranslateJson", params=OMEGAT, headers=headers),
    )
    assert [reply.status_code for reply in replies] == [403, 403]
    assert not copy.taught


def test_the_page_itself_and_named_hosts_get_through(copy):
    client = client_of(copy, access=Access(names=["MT.example"]))
    for host in "localhost:5000", "127.0.0.1", "[::1]:5000", "mt.example":
        headers = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
        assert client.post("/models", headers=headers).status_code == 200
    page = client.get("/", headers={"sec-fetch-site": "cross-site"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "mt.example"])
def test_listening_beyond_loopback_needs_a_key(host):
    for key in None, "":
        with pytest.raises(jethro.SettingsError, match="JETHRO_API_KEY"):
            Access(host, key)


def test_with_a_key_no_call_reaches_a_model_without_it(copy):
    client = client_of(copy, access=Access(api_key="sésame"))
    paths = [
        "translate",
        "detect",
        "suggest",
        "translate_file",
        "models",
        "explain",
        "complete",
        "taught",
        "forget",
    ]
    for path in paths:
        for key in {}, {"api_key": "wrong"}, {"api_key": ["sésame"]}:
            assert client.post(path, json=EO_EN | {"q": "a", "s": "b"} | key).status_code == 403
    assert client.get("/MTRestService/TranslateJson", params=OMEGAT).status_code == 403
    assert client.get(
        "/MTRestService/TranslateJson", params=OMEGAT | {"tokenCode": "sésame"}
    ).is_success


def test_a_full_queue_answers_at_once(copy, monkeypatch):
    started, released = Event(), Event()
    monkeypatch.setattr(worker, "MAX_REQUESTS", 1)
    monkeypatch.setattr(jethro.Model, "learn", lambda *_: (started.set(), released.wait()))
    with client_of(copy) as client, ThreadPoolExecutor() as pool:
        slow = pool.submit(client.post, "/suggest", json=EO_EN | {"q": "a", "s": "b"})
        started.wait()
        refused = client.post("/translate", json=EO_EN | {"q": LINE})
        released.set()
        assert (refused.status_code, slow.result().status_code) == (429, 200)
        assert client.post("/translate", json=EO_EN | {"q": LINE}).is_success


def test_waiting_lines_are_one_batch_and_one_fault_spoils_no_other(copy, monkeypatch):
    [served] = Catalogue([copy.folder], Options("phrase")).models
    batches, translate, released = [], served.model.translate, Event()
    monkeypatch.setattr(
        served.model,
        "translate",
        lambda lines, **o: batches.append(x := [*lines]) or translate(x, **o),
    )
    models, started = Worker(), Event()
    models.call(lambda: (started.set(), released.wait()))
    started.wait()
    futures = [
        models.translate(Order(served), lines) for lines in ([LINE, "3"], ["a" * 100_001], ["4"])
    ]
    released.set()
    assert [each.text for at in (0, 2) for each in futures[at].result()] == [TEXT, "3", "4"]
    assert isinstance(futures[1].exception(), jethro.InputError)
    assert len(batches[0]) == 4


@pytest.mark.parametrize("way", ["text", "html", "list"])
def test_a_short_request_goes_between_the_parts_of_a_long_one(copy, monkeypatch, way):
    started, queued, sizes = Event(), Event(), []
    search, submit = SentenceSearch.search, Worker._submit

    def search_once_both_are_in(self, sources):
        started.set()
        assert queued.wait(60)
        sizes.append(len(sources))
        return search(self, sources)

    def submit_and_tell(self, job):
        future = submit(self, job)
        if job.lines == ["La muso"]:
            queued.set()
        return future

    # Asking for alternatives keeps the short request out of the long one's batches.
    short = EO_EN | {"q": "La muso", "alternatives": 1}
    long, expected = (
        [each] * 20 if way == "list" else " ".join([each] * 20) for each in (LINE, TEXT)
    )
    fields = EO_EN | {"q": long, "format": "html" if way == "html" else "text"}
    fields["glossary"] = {"hundo": "wolf"}  # No stored translation then spares a search.
    with client_of(copy) as client, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(service, "_CHARACTERS_A_TURN", 4 * (len(LINE) + 1))
        monkeypatch.setattr(SentenceSearch, "search", search_once_both_are_in)
        monkeypatch.setattr(Worker, "_submit", submit_and_tell)
        slow = pool.submit(client.post, "/translate", json=fields)
        assert started.wait(60)
        assert client.post("/translate", json=short).json()["translatedText"] == "The mouse"
        assert str(slow.result().json()["translatedText"]) == str(expected).replace("dog", "wolf")
    assert sizes in ([4, 1, 4, 4, 4, 4], [4, 4, 1, 4, 4, 4])


def test_many_clients_that_teach_get_their_own_replies(serve, copy):
    address = serve(copy.folder, "--system", "phrase")

    def session(number):
        with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
            client.post("/suggest", json=EO_EN | {"q": f"Mia {number}", "s": f"Mine {number}"})
            lines = [f"Mia {number}", f"La kato vidas {number}."]
            return client.post("/translate", json=EO_EN | {"q": lines}).json()["translatedText"]

    with ThreadPoolExecutor(16) as pool:
        for number, (taught, own) in enumerate(pool.map(session, range(100, 132)), start=100):
            assert taught == f"Mine {number}"
            assert str(number) in own


def test_a_model_that_is_trained_again_is_served_on(tmp_path):
    def train(pairs):
        corpus = write_corpus(tmp_path / "train", pairs)
        return jethro.train(corpus, out=tmp_path / "m", systems="phrase", config=quick(), **EO_EN)

    client = client_of(train(toy_pairs(100)))
    train([(source, target.replace("cat", "lynx")) for source, target in toy_pairs(100)])
    assert "lynx" in client.post("/translate", json=EO_EN | {"q": LINE}).json()["translatedText"]


def test_a_glossary_that_breaks_is_the_servers_fault_until_it_is_mended(copy, tmp_path):
    (path := tmp_path / "terms.csv").write_text("kato,lynx\n")
    client = TestClient(
        make_app(Catalogue([copy.folder], Options("phrase", path)), Access()), "http://localhost"
    )
    path.unlink()
    reply = client.post("/translate", json=EO_EN | {"q": LINE})
    assert (reply.status_code, path.name in reply.text) == (503, False)
    path.write_text("kato,puma\nhundo,wolf\n")
    reply = client.post("/translate", json=EO_EN | {"q": LINE, "glossary": {"Hundo": "fox"}})
    assert reply.json() == {"translatedText": "The big puma sees the fox."}
