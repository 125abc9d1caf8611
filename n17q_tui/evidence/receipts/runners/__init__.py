"""The test runners that are read."""

from n17q_tui.evidence.receipts.runners import go, javascript, junit, jvm, python, rust

RUNNERS = (
    python.PYTEST,
    python.UNITTEST,
    javascript.JEST,
    javascript.VITEST,
    javascript.MOCHA,
    javascript.NODE,
    go.GO,
    rust.NEXTEST,
    rust.CARGO,
    jvm.MAVEN,
    jvm.GRADLE,
    junit.JUNIT,
)
