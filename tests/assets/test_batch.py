import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import nexttan as nt
from nexttan.assets import Outcome, run_batch

EXPECTED = [
    Outcome("1", 1),
    Outcome("x", None, "ValueError: invalid literal for int() with base 10: 'x'"),
    Outcome("3", 3),
]


def test_a_failure_does_not_stop_the_rest():
    seen = []
    outcomes = run_batch(int, iter(["1", "x", "3"]), progress=lambda *step: seen.append(step))
    assert pickle.loads(pickle.dumps(outcomes)) == EXPECTED
    assert seen == [(1, 3), (2, 3), (3, 3)]


def test_outcomes_keep_the_order_of_the_items():
    second_reported = threading.Event()

    def work(item):
        return item == "second" or second_reported.wait(10)

    with ThreadPoolExecutor(2) as pool:
        outcomes = run_batch(
            work, ["first", "second"], executor=pool, progress=lambda *_: second_reported.set()
        )
    assert outcomes == [Outcome("first", True), Outcome("second", True)]


def test_processes_and_an_item_that_cannot_be_sent():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        unsent, *rest = run_batch(int, [threading.Lock(), "1", "x", "3"], executor=pool)
    assert "pickle" in unsent.error
    assert rest == EXPECTED


def test_ctrl_c_cancels_what_has_not_started():
    started, release = [], threading.Event()

    def work(item):
        started.append(item)
        return item == 0 or release.wait(10)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            run_batch(work, range(50), executor=pool, progress=interrupt)
        release.set()
    assert started in ([0], [0, 1])


def test_one_path_is_not_a_list_of_items():
    with pytest.raises(nt.InputError, match="must be a list"):
        run_batch(int, "model.obj")


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_local_dask_cluster(tmp_path):
    from distributed import Client, LocalCluster

    def convert(source):
        return nt.assets.add_tangents(source, source.with_suffix(".glb"))

    paths = [tmp_path / f"{name}.obj" for name in ("a", "missing", "b")]
    for path in paths[::2]:
        path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n")
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        a, missing, b = run_batch(convert, paths, executor=client.get_executor(pure=False))
    assert [outcome.result.primitives[0].action for outcome in (a, b)] == ["added", "added"]
    assert "missing.obj: No such file" in missing.error
    assert nt.read_mesh(tmp_path / "b.glb").tangents.tolist() == [[1, 0, 0, 1]] * 3
