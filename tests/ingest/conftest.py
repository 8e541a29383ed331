import os
import uuid

import pytest


@pytest.fixture
def topic():
    if not os.environ.get("WEIR_TEST_BROKERS"):
        pytest.skip("WEIR_TEST_BROKERS is not set")
    return f"weir-test-{uuid.uuid4().hex}"
