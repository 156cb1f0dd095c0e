import json
import re
import shutil
import subprocess

import httpx
import pytest
import yaml

from tests.support.programs import ROOT, program, succeed
from tests.support.workers import REAL, Workers, eventually
from worker.client.send import send
from worker.demo.redis_server import free_port
from worker.demo.sample import SAMPLE
from worker.service.metrics import Monitor
from worker.sources.reader import read_documents
from worker.store.keys import Keys

PROMETHEUS = ROOT / "deploy/prometheus"
DASHBOARD = ROOT / "deploy/grafana/dashboard.json"
MANUAL = ROOT / "docs/monitoring.md"


def load(name):
    return yaml.safe_load((PROMETHEUS / name).read_text())


def rules():
    return [rule for group in load("alerts.yml")["groups"] for rule in group["rules"]]


def exported():
    """Each of the worker's own metrics, with its type."""
    families = Monitor(["news"], ["no_text"]).registry.collect()
    return {
        each.name + "_total" * (each.type == "counter"): each.type
        for each in families
        if each.name.startswith("wirecluster_")
    }


def test_promtool_accepts_the_configuration_and_the_alerts_cases():
    succeed(program("promtool"), "check", "config", PROMETHEUS / "prometheus.yml")
    succeed(program("promtool"), "test", "rules", PROMETHEUS / "alerts.test.yml")


def test_each_alert_has_a_case_that_fires_one_that_does_not_and_advice():
    cases = [case for test in load("alerts.test.yml")["tests"] for case in test["alert_rule_test"]]
    covered = {(case["alertname"], bool(case["exp_alerts"])) for case in cases}
    names = [rule["alert"] for rule in rules()]
    assert covered == {(name, fires) for name in names for fires in (True, False)}
    assert re.findall(r"^### (Wirecluster\w+)$", MANUAL.read_text(), re.M) == names
    for rule in rules():
        assert rule["labels"]["severity"] in ("warning", "critical")
        assert rule["annotations"].keys() == {"summary", "description"}


def test_the_manual_lists_every_metric_once():
    listed = re.findall(r"^\| `(wirecluster_\w+)[^|]*\| (\w+) \|", MANUAL.read_text(), re.M)
    assert sorted(listed) == sorted(exported().items())


@pytest.mark.parametrize("path", [PROMETHEUS / "alerts.yml", DASHBOARD], ids=lambda path: path.name)
def test_queries_name_only_metrics_that_the_worker_has(path):
    used = set(re.findall(r"(wirecluster_\w+?)(?:_bucket|_sum|_count)?\b", path.read_text()))
    assert used
    assert used <= exported().keys()


class Prometheus:
    """A real server with the shipped files. Only the target and the waits differ."""

    def __init__(self, folder, target):
        shutil.copytree(PROMETHEUS, folder)
        config, alerts = load("prometheus.yml"), load("alerts.yml")
        config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
        config["scrape_configs"][0]["static_configs"] = [{"targets": [target]}]
        for rule in alerts["groups"][0]["rules"]:
            if rule["alert"] == "WireclusterFeedHasNoOwner":
                rule["for"] = "1s"
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        (folder / "alerts.yml").write_text(yaml.safe_dump(alerts))
        address = f"127.0.0.1:{free_port()}"
        self.client = httpx.Client(base_url=f"http://{address}/api/v1", trust_env=False, timeout=30)
        flags = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={address}",
        ]
        self.process = subprocess.Popen([program("prometheus"), *flags], cwd=folder)

    def get(self, path, **parameters):
        return self.client.get(path, params=parameters).raise_for_status().json()["data"]

    def values(self, query):
        """Those that a panel could draw."""
        values = [each["value"][1] for each in self.get("/query", query=query)["result"]]
        return [float(value) for value in values if value != "NaN"]

    def firing(self):
        alerts = [each["labels"] for each in self.get("/alerts")["alerts"] if each["state"] == "firing"]
        return {(each["alertname"], each.get("feed")) for each in alerts}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.client.close()


def test_prometheus_scrapes_a_worker_fills_the_dashboard_and_sees_it_die(server, client, tmp_path):
    promtool, _ = program("promtool"), program("prometheus")
    documents = list(read_documents([SAMPLE]))
    with Workers(tmp_path) as workers:
        worker = workers.start(server.url, "--max-wait", 0.2, engine=REAL).ready()
        with Prometheus(tmp_path / "prometheus", worker.logs("started")[0]["metrics"]) as prometheus:
            eventually(lambda: prometheus.values("wirecluster_feed_owned == 1"), tolerate=httpx.HTTPError)
            # A stage's series begins with its first window, so its rate needs a second.
            for count, part in ((100, documents[:100]), (110, documents[100:110])):
                send(part, server.url)
                query = f'wirecluster_documents_total{{outcome="clustered"}} == {count}'
                eventually(lambda query=query: prometheus.values(query))
            succeed(promtool, "check", "metrics", input=worker.get("/metrics")[1])

            queries = [
                target["expr"].replace("$feed", "news").replace("$__rate_interval", "10m")
                for panel in json.loads(DASHBOARD.read_text())["panels"]
                for target in panel["targets"]
            ]
            assert queries
            assert [query for query in queries if not prometheus.values(query)] == []
            assert prometheus.get("/label/feed/values", **{"match[]": "wirecluster_feed_owned"}) == ["news"]
            (group,) = prometheus.get("/rules")["groups"]
            assert [rule["health"] for rule in group["rules"]] == ["ok"] * len(rules())
            eventually(lambda: not prometheus.firing())

            client.xadd(Keys("news").input, {"source": "a desk that sent no text"})
            eventually(lambda: prometheus.firing() == {("WireclusterDocumentsRejected", "news")})
            worker.kill()
            eventually(lambda: ("WireclusterFeedHasNoOwner", "news") in prometheus.firing())
