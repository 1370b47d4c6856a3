import pytest

from tests.support.classifiers import FRAMEWORKS, trained_on_cues


@pytest.fixture(params=FRAMEWORKS)
def framework(request):
    return request.param


@pytest.fixture(scope="package")
def cue_finder():
    return trained_on_cues()
