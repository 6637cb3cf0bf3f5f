import http.client
import json
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.browser import studio
from tactiled import Frame
from tactiled.studio.live import FRAMES_IN_FLIGHT
from tests.rig import rig, until


class Address:
    def __init__(self, url):
        self.host, self.port = urlsplit(url).netloc, urlsplit(url).port
        self.token = parse_qs(urlsplit(url).query)["token"][0]

    def ask(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.host, timeout=60)
        connection.request(
            "POST" if body else "GET", path.format(self.token), body and json.dumps(body), headers
        )
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    def socket(self, token=None, **options):
        return connect(
            f"ws://{self.host}/{token or self.token}/live?sensor=palm", proxy=None, max_queue=None, **options
        )


@pytest.fixture(scope="module")
def bench():
    with rig() as running:
        yield running


@pytest.fixture(scope="module")
def address(bench, tmp_path_factory):
    with studio(bench.endpoint, tmp_path_factory.mktemp("taught")) as url:
        yield Address(url)


def messages(socket, topic):
    while True:
        name, _, body = socket.recv(60).partition(" ")
        if name == topic:
            yield json.loads(body)


def test_it_listens_on_loopback_only(address):
    listening = [
        link.laddr.ip for link in psutil.net_connections() if link.laddr and link.laddr.port == address.port
    ]
    assert set(listening) == {"127.0.0.1"}


def test_everything_needs_the_token(address):
    assert address.ask("/?token={}")[0] == address.ask("/{}/page/main.js")[0] == 200
    for path in (
        "/",
        "/?token=wrong",
        "/?token=%C3%A9",
        "/?ticket=wrong",
        "/page/main.js",
        "/wrong/page/main.js",
    ):
        status, text = address.ask(path)
        assert status == 403 and address.token not in text
    assert address.ask("/wrong/act", {"do": "stop"})[0] == 403
    with pytest.raises(InvalidStatus):
        address.socket("wrong")


def test_other_sites_are_refused_even_with_the_token(address):
    assert address.ask("/{}/act", {"do": "stop"}, Origin=f"http://{address.host}")[0] == 200
    for origin in ("https://site.example", "null", "http://127.0.0.1:1"):
        assert address.ask("/{}/act", {"do": "stop"}, Origin=origin)[0] == 403
        with pytest.raises(InvalidStatus):
            address.socket(origin=origin)
    assert address.ask("/?token={}", Host=f"site.example:{address.port}")[0] == 403


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"do": "dance"}, "dance"),
        ({"do": "teach", "sensor": "palm", "label": " "}, "label needs"),
        ({"do": "edit", "touches": ["../1"], "deleted": True}, "no longer in the folder"),
        ({"do": "use", "sensor": "palm"}, "no model has been trained"),
        ({"do": "press", "label": "cup"}, "no such simulated object"),
    ],
)
def test_a_bad_request_gets_its_reason(address, body, message):
    status, text = address.ask("/{}/act", body)
    assert status == 400 and message in json.loads(text)["error"]


def test_field_15_a_tab_that_falls_behind_gets_the_newest_frame_and_no_queue(address, bench):
    with address.socket() as socket, bench.client() as client:
        frames = messages(socket, "frame")
        last = [next(frames) for _ in range(FRAMES_IN_FLIGHT)][-1]
        until(lambda: client.latest(Frame).seq > last["seq"] + 40)
        socket.send("")
        assert next(frames)["seq"] > last["seq"] + 20


def test_teaching_ends_with_the_last_tab(address):
    with address.socket() as socket:
        address.ask("/{}/act", {"do": "teach", "sensor": "palm", "label": "cup"})
        next(state for state in messages(socket, "teaching") if state.get("label") == "cup")

    def stopped():
        with address.socket() as socket:
            return not next(messages(socket, "teaching")).get("label")

    until(stopped)


def test_a_busy_port_is_named(address, tactile):
    assert "--http-port" in tactile("studio", "--http-port", address.port, fails=True).stderr


def test_the_simulator_is_pressed_by_name(bench, tmp_path):
    program = "from tactiled.studio.server import Simulator, serve\n"
    program += f"serve({bench.endpoint!r}, simulator=Simulator(['pen'], print))"
    with subprocess.Popen([sys.executable, "-uc", program], cwd=tmp_path, stdout=-1, text=True) as process:
        status, _ = Address(process.stdout.readline().strip()).ask("/{}/act", {"do": "press", "label": "pen"})
        process.terminate()
        assert status == 200 and process.stdout.read().splitlines()[-1] == "pen"
