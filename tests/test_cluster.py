"""Real Ray clusters, on this computer's loopback alone."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import h5py
import numpy as np
import psutil
import pytest
from cohorts import cohort_of

import coverslip
from coverslip.cluster import cluster_at, on_loopback
from coverslip.errors import LostJobError
from coverslip.methods.abmil import Abmil
from coverslip.validation.crossval import cross_validate


def busy_workers():
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            found += [process] if "".join(process.cmdline()).startswith("ray::_run") else []
        except psutil.NoSuchProcess:
            continue
    return found


@pytest.fixture(scope="class")
def two_nodes():
    with on_loopback():
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 10**8}
        cluster = Cluster(True, head_node_args=node | {"include_dashboard": False})
        cluster.add_node(**node)
        yield cluster.address
        cluster.shutdown()


class TestTwoNodes:
    def test_killed_workers_change_nothing(self, two_nodes, slide_cohort, slide_run, tmp_path):
        def kill_midway():
            """Once among the slides, and once among the folds, whose workers have loaded torch."""
            signs = [
                lambda _: any(tmp_path.glob("features/*/*.h5")),
                lambda worker: any("libtorch" in part.path for part in worker.memory_maps()),
            ]
            while signs and not done.wait(0.02):
                with suppress(psutil.NoSuchProcess, StopIteration):
                    next(filter(signs[0], busy_workers())).kill()
                    signs.pop(0)
            return 2 - len(signs)

        done, inputs = threading.Event(), (slide_cohort / "slides", slide_cohort / "labels.csv")
        options = {"target": "grade", "folds": 3, "settings": {"members": 2}}
        with ThreadPoolExecutor() as pool:
            killing = pool.submit(kill_midway)
            try:
                run = coverslip.train(*inputs, out=tmp_path, cluster=two_nodes, **options)
            finally:
                done.set()
        assert killing.result() == 2
        assert run.predictions.equals(slide_run.predictions)
        weights = [one.folder / "model/weights.safetensors" for one in (run, slide_run)]
        assert weights[0].read_bytes() == weights[1].read_bytes()
        for path in slide_run.folder.rglob("*.h5"):
            with h5py.File(path) as one, h5py.File(next(tmp_path.rglob(path.name))) as many:
                assert np.array_equal(one["features"], many["features"])
        assert not list(tmp_path.rglob("*.partial"))

    def test_trials_within_folds_are_those_of_one_process(self, two_nodes):
        cohort, method = cohort_of(patients=20), Abmil(tune=2, epochs=2, members=1)
        cohort = replace(cohort, cases=[replace(case, cache=None) for case in cohort.cases])
        alone = cross_validate(method, cohort, cohort.folds(2))
        with cluster_at(two_nodes) as cluster:
            spread = cross_validate(method, replace(cohort, cluster=cluster), cohort.folds(2))
        assert spread.curves == alone.curves
        np.testing.assert_array_equal(spread.inner_logits, alone.inner_logits)


def test_a_local_cluster_is_private_and_is_stopped():
    def refuse():
        raise coverslip.InputError("a plain message")

    def ours():
        return [one for one in psutil.Process().children(recursive=True) if one not in before]

    before = psutil.Process().children(recursive=True)
    with cluster_at("local") as cluster:
        with pytest.raises(coverslip.InputError, match=r"^a plain message$"):
            cluster.submit(refuse, cores=1, gpu=False)()
        sockets = [socket for one in ours() for socket in one.net_connections()]
        assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} == {"127.0.0.1"}
        assert not [one for one in ours() if "dashboard.py" in " ".join(one.cmdline())]
        with pytest.raises(LostJobError, match="lost its worker 4 times"):
            cluster.submit(lambda: psutil.Process().kill(), cores=1, gpu=False)()
        started = ours()
    assert not [one for one in psutil.wait_procs(started, 10)[1] if one.status() != "zombie"]
