import pytest

from tests.support.cases import alarms, tiers


@pytest.mark.parametrize(
    ("path", "tier"),
    [
        (".github/workflows/ci.yml", "authority"),
        ("docs/CODEOWNERS", "authority"),
        ("pkg/AGENTS.md", "authority"),
        (".env.production", "authority"),
        (".env.example", "source"),
        ("tests/conftest.py", "verification"),
        ("web/package.json", "dependencies"),
        ("requirements-dev.txt", "dependencies"),
        ("src/contest.py", "source"),
        ("src/latest/x.go", "source"),
        ("LICENSE_check.py", "source"),
        ("pkg/cart_test.go", "tests"),
        ("src/cart.spec.tsx", "tests"),
        ("docs/guide.md", "docs"),
    ],
)
def test_a_path_gives_its_tier(judge, path, tier):
    assert tiers(judge.change({}, {path: "x = 1\n"})) == {path: tier}


def test_size_plays_no_part(judge):
    before = {"tests/test_a.py": "def test_a():\n    assert f() == 1\n"}
    review = judge.change(before, {"a.py": "x = 1\n" * 500, "README.md": "x\n" * 900, "tests/test_a.py": None})
    assert list(tiers(review).items()) == [
        ("tests/test_a.py", "verification"),
        ("a.py", "source"),
        ("README.md", "docs"),
    ]
    assert alarms(review) == {"test-deleted"}


def test_a_workflow_renamed_away_keeps_its_tier(judge):
    review = judge.change(
        {".github/workflows/ci.yml": "on: push\n"}, {".github/workflows/ci.yml": None, "ci.txt": "on: push\n"}
    )
    assert tiers(review) == {"ci.txt": "authority"}
    assert "workflow-changed" in alarms(review)
