import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
import rdata

from pytidycv.core.errors import DataError
from pytidycv.datasets import downloads, list_datasets, load_dataset

FILE = "FuelEconomy.RData"
MADE_UP = pd.DataFrame(
    {"FE": [1.5, 2.5], "NumCyl": [4, 6], "Gear": pd.Categorical(["b", "z"], ["z", "b"])}
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve a made-up file on loopback, in place of the real source."""
    rdata.write_rda(tmp_path / "served", {"cars2010": MADE_UP, "cars2011": MADE_UP[:1]})
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.status, server.requests = (tmp_path / "served").read_bytes(), 200, 0
        server.folder = tmp_path / "data"
        monkeypatch.setattr(downloads, "SOURCE", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("PYTIDYCV_DATA", str(server.folder))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setitem(downloads.SHA256, FILE, hashlib.sha256(server.body).hexdigest())
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_file_is_downloaded_once(server):
    pd.testing.assert_frame_equal(load_dataset("cars2010"), MADE_UP)
    assert len(load_dataset("cars2011")) == 1
    assert server.requests == 1
    assert (server.folder / FILE).read_bytes() == server.body


def test_the_users_cache_is_the_default_folder(server, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTIDYCV_DATA")
    monkeypatch.setattr("pooch.os_cache", lambda project: tmp_path / project)
    load_dataset("cars2010")
    assert (tmp_path / "pytidycv" / FILE).exists()


def test_a_damaged_copy_is_replaced(server):
    server.folder.mkdir()
    (server.folder / FILE).write_text("damaged")
    assert len(load_dataset("cars2010")) == 2


def test_a_download_with_the_wrong_hash_is_not_kept(server):
    server.body += b"more"
    with pytest.raises(DataError, match="gave another file"):
        load_dataset("cars2010")
    assert not list(server.folder.iterdir())


def test_a_failed_download_says_which_file_to_put_where(server):
    server.status = 503
    with pytest.raises(DataError, match="download failed") as caught:
        load_dataset("cars2010")
    assert f"Get {downloads.SOURCE}{FILE} and put it in {server.folder}" in str(caught.value)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_class_can_read_the_download(server):
    load_dataset("cars2010")
    assert (server.folder / FILE).stat().st_mode & 0o444 == 0o444


def test_a_folder_that_cannot_be_written_to_is_called_that(server):
    server.folder.write_text("a file is in the way")
    with pytest.raises(DataError, match="data cannot be written to"):
        load_dataset("cars2010")
    assert server.requests == 0


def test_a_file_that_cannot_be_read_is_called_that(server):
    (server.folder / FILE).mkdir(parents=True)
    with pytest.raises(DataError, match=f"{FILE} cannot be read"):
        load_dataset("cars2010")


def test_the_real_files_have_rs_sizes_and_types(outside_data, monkeypatch):
    # With no address, a copy that fails its check is reported and not downloaded again.
    monkeypatch.setattr(downloads, "SOURCE", "")
    for file in downloads.SHA256:
        outside_data(file)
    for entry in list_datasets().query("not bundled").itertuples():
        assert pd.DataFrame(load_dataset(entry.name)).shape == (entry.rows, entry.columns)
    data = load_dataset("cars2010")
    assert data.dtypes.astype(str).tolist()[:4] == ["float64", "int64", "category", "float64"]
    assert data["Transmission"].cat.categories[0] == "Other"
    assert load_dataset("solubility")["solubility"][951] == load_dataset("solTestY")[0]
