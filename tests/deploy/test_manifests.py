"""The compose file and the Kubernetes manifests, as their own tools render them. No container is started."""

import json
import os
import subprocess
from pathlib import Path

import click
import pytest
import yaml

from tests.support.programs import ROOT, program, succeed
from worker.cli.main import wirecluster

DEPLOY = ROOT / "deploy"
SECRETS = {"REDIS_PASSWORD": "a" * 48, "PAGE_TOKEN": "b" * 48, "GRAFANA_PASSWORD": "c" * 48}


def compose_command():
    if succeed(program("docker-compose"), "version", "--short").startswith("1."):
        pytest.skip("needs Compose 2 or later")
    return [program("docker-compose"), "--env-file", os.devnull, "-f", DEPLOY / "compose.yaml", "config"]


@pytest.fixture(scope="module")
def services():
    return json.loads(succeed(*compose_command(), "--format", "json", env=SECRETS))["services"]


@pytest.fixture(scope="module")
def resources():
    return list(yaml.safe_load_all(succeed(program("kustomize"), "build", DEPLOY / "kubernetes")))


def of_kind(resources, kind):
    return [each for each in resources if each["kind"] == kind]


def check_invocation(arguments, variables):
    """The command takes these arguments, and reads each of these variables."""
    command = wirecluster.get_command(click.Context(wirecluster), arguments[0])
    command.make_context(arguments[0], arguments[1:])
    assert set(variables) <= {parameter.envvar for parameter in command.params}


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_for_a_secret(missing):
    done = subprocess.run(compose_command(), env=SECRETS | {missing: ""}, capture_output=True, text=True)
    assert done.returncode != 0
    assert missing in done.stderr


def test_compose_publishes_on_loopback_only(services):
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", [])} == {"127.0.0.1"}


def test_compose_redis_keeps_what_it_is_given(services):
    command = " ".join(services["redis"]["command"])
    assert "--appendonly yes" in command
    assert "--maxmemory-policy noeviction" in command


def test_compose_runs_real_commands_on_a_read_only_image(services):
    ours = [each for each in services.values() if "build" in each]
    assert sorted(each["command"][0] for each in ours) == ["run", "run", "view"]
    for service in ours:
        assert service["read_only"]
        assert Path(service["build"]["context"], service["build"]["dockerfile"]).is_file()
        check_invocation(service["command"], service["environment"])


def test_compose_mounts_files_that_exist_and_scrapes_every_worker(services):
    mounts = [mount for each in services.values() for mount in each.get("volumes", [])]
    assert {Path(mount["source"]).exists() for mount in mounts if mount["type"] == "bind"} == {True}
    (job,) = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    workers = [f"{name}:9464" for name, each in services.items() if each.get("command") == ["run"]]
    assert job["static_configs"] == [{"targets": workers}]


def test_the_manifests_fit_the_kubernetes_schemas(resources):
    validator = pytest.importorskip("kubernetes_validate")
    for resource in resources:
        if resource["kind"] != "PodMonitor":  # the Prometheus Operator's, so it has no schema here
            validator.validate(resource, "1.33", strict=True)
    misspelt = of_kind(resources, "Service")[0] | {"spec": {"prots": []}}
    with pytest.raises(validator.ValidationError):
        validator.validate(misspelt, "1.33", strict=True)


def test_pods_run_real_commands_without_privileges(resources):
    settings = {each["metadata"]["name"]: each["data"] for each in of_kind(resources, "ConfigMap")}
    deployments = of_kind(resources, "Deployment")
    assert len(deployments) == 2
    for deployment in deployments:
        pod = deployment["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        variables = [each["name"] for each in container["env"]]
        variables += [
            name for each in container.get("envFrom", []) for name in settings[each["configMapRef"]["name"]]
        ]
        check_invocation(container["args"], variables)
        assert pod["securityContext"]["runAsNonRoot"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["resources"].keys() == {"requests", "limits"}
        for probe in ("livenessProbe", "readinessProbe"):
            assert container[probe]["httpGet"]["port"] == container["ports"][0]["name"]


def test_each_selector_picks_the_pods_that_it_is_for(resources):
    pods = [each["spec"]["template"] for each in of_kind(resources, "Deployment")]

    def picked(kind):
        (resource,) = of_kind(resources, kind)
        selector = resource["spec"]["selector"]
        labels = selector.get("matchLabels", selector).items()
        (pod,) = (each for each in pods if labels <= each["metadata"]["labels"].items())
        return resource["spec"], pod["spec"]["containers"][0]

    assert picked("PodDisruptionBudget")[1]["name"] == "worker"
    monitor, worker = picked("PodMonitor")
    assert monitor["podMetricsEndpoints"][0]["port"] == worker["ports"][0]["name"]
    service, view = picked("Service")
    assert service["ports"][0]["targetPort"] == view["ports"][0]["name"]
