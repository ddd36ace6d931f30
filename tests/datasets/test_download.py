import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import tlnet
from tlnet.cli import main
from tlnet.datasets import DataUnavailable, download

FILES = {"t.content": b"a\t1\t0\tred\nb\t0\t1\tblue\n", "t.cites": b"a b\n"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server behind a catalog of one small network, called texas."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            body = FILES[self.path[1:]]
            self.send_response(
                503 if len(served.requests) <= served.busy else 404 if served.fault == "missing" else 200
            )
            self.send_header("Content-Length", len(body) - 3 * (served.fault == "short"))
            self.end_headers()
            self.wfile.write(
                {"cut off": body[:-3], "short": body[:-3], "altered": body.upper()}.get(served.fault, body)
            )

        def log_message(self, *arguments):
            pass

    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.requests, served.fault, served.busy = [], None, 0
    rows = [
        (
            "texas",
            name,
            len(body),
            hashlib.sha256(body).hexdigest(),
            f"http://127.0.0.1:{served.server_port}/{name}",
        )
        for name, body in FILES.items()
    ]
    pd.DataFrame(rows, columns=download.catalog().columns).to_csv(tmp_path / "catalog.csv", index=False)
    monkeypatch.setattr(download, "CATALOG", tmp_path / "catalog.csv")
    monkeypatch.setattr(download, "WAITS", (0, 0))
    monkeypatch.setenv("TLNET_DOWNLOADS", str(tmp_path / "downloads"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("TLNET_DATA", raising=False)
    threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


def test_a_network_is_downloaded_once_and_again_if_damaged(server, tmp_path):
    assert tlnet.datasets.load("texas").labels.tolist() == ["red", "blue"]
    tlnet.datasets.load("texas")
    assert len(server.requests) == 2
    (tmp_path / "downloads/texas/t.cites").write_text("a")
    assert tlnet.datasets.load("texas").n_edges == 1 and len(server.requests) == 3


@pytest.mark.parametrize(
    ("fault", "why"),
    [("cut off", "Incomplete"), ("short", "SHA-256"), ("altered", "SHA-256"), ("missing", "404")],
)
def test_a_bad_download_is_refused_and_not_kept(server, tmp_path, fault, why):
    server.fault = fault
    with pytest.raises(DataUnavailable, match=why):
        tlnet.datasets.load("texas")
    assert not list((tmp_path / "downloads/texas").iterdir())


def test_a_busy_server_is_tried_again_but_not_for_ever(server):
    server.busy = 5
    with pytest.raises(DataUnavailable, match="503"):
        tlnet.datasets.load("texas")
    assert len(server.requests) == 3
    assert tlnet.datasets.load("texas").n_edges == 1 and len(server.requests) == 7


def test_a_missing_file_is_not_tried_again_and_the_message_offers_stand_ins(server):
    server.fault = "missing"
    with pytest.raises(DataUnavailable, match="synthetic-papers") as raised:
        tlnet.datasets.load("texas")
    assert len(server.requests) == 1
    assert raised.value._render_traceback_() == [f"DataUnavailable: {raised.value}"]


def test_fetched_files_are_as_readable_as_any_new_file(server, tmp_path):
    (tmp_path / "plain").touch()
    modes = {path.stat().st_mode & 0o044 for path in download.fetch("texas", tmp_path / "stick")}
    assert modes == {(tmp_path / "plain").stat().st_mode & 0o044}


def test_fetch_makes_a_folder_for_tlnet_data_which_is_checked_too(server, tmp_path, monkeypatch):
    assert main(["fetch", "--to", str(tmp_path / "stick")]) == 0
    monkeypatch.setenv("TLNET_DATA", str(tmp_path / "stick"))
    assert tlnet.datasets.load("texas").n_nodes == 2 and len(server.requests) == 2
    (tmp_path / "stick/texas/t.cites").write_text("b a\n")
    with pytest.raises(DataUnavailable, match="SHA-256 differs"):
        tlnet.datasets.load("texas")


def test_without_the_data_a_run_says_why_and_is_marked_synthetic(server, tmp_path, monkeypatch, capsys):
    import nbformat

    cells = [
        'target = "texas"',
        "import tlnet; from tlnet import plots; net = tlnet.datasets.resolve(target)",
    ]
    cells += [
        "fig = plots.draw(net); plots.save(fig, 'f', net.summary()); assert fig.texts[0].get_text() == 'synthetic'"
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.cells[0].metadata.tags = ["parameters"]
    notebook.metadata.update(language_info={"name": "python"}, tlnet={"synthetic": {"target": "synthetic-pages"}})
    monkeypatch.chdir(tmp_path)
    nbformat.write(notebook, "n.ipynb")
    server.fault = "missing"
    assert main(["run", "n.ipynb", "-p", "target", "texas"]) == 1
    assert main(["run", "n.ipynb"]) == 0
    assert "404" in capsys.readouterr().out and (tmp_path / "figures-synthetic/f.png").exists()
