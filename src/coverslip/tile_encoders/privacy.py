"""Import this before OpenVINO, NNCF or the hub client: they read their telemetry switches once."""

import os
import sys

# OpenVINO and NNCF fall back on silent stubs when this module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
