import os
from pathlib import Path

import hypothesis
import pytest
from cohorts import write_slide_cohort

import coverslip
from coverslip.isolation import Isolation

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
hypothesis.settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no core is left alone with one at the end."""
    items.sort(key=lambda item: item.path.stem not in {"test_real_cohorts", "test_lesions"})


@pytest.fixture(scope="session", autouse=True)
def encoder_cache(request):
    """Encoders are prepared once in a checkout, and never in the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COVERSLIP_CACHE", str(request.config.cache.mkdir("coverslip")))
        yield


@pytest.fixture(scope="session", autouse=True)
def readers_end_first():
    """Their process writes its coverage as it ends, which must be before the report."""
    yield
    if Isolation._shared and Isolation._shared.alive:
        Isolation._shared._process.stdin.close()
        Isolation._shared._process.wait()


@pytest.fixture(scope="session")
def real_data():
    if "COVERSLIP_TEST_DATA" not in os.environ:
        pytest.skip("COVERSLIP_TEST_DATA is not set")
    return Path(os.environ["COVERSLIP_TEST_DATA"])


@pytest.fixture(scope="session")
def slide_cohort(tmp_path_factory):
    """Twelve drawn patients in `slides/` and `labels.csv`. Tests must not change it."""
    return write_slide_cohort(tmp_path_factory.mktemp("cohort"), patients=12)


@pytest.fixture(scope="session")
def slide_run(slide_cohort, tmp_path_factory):
    return coverslip.train(
        slide_cohort / "slides",
        slide_cohort / "labels.csv",
        target="grade",
        out=tmp_path_factory.mktemp("run"),
        folds=3,
        settings={"members": 2},
        device="cpu",
    )
