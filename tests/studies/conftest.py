import json

import pytest

import cli
from tests.studies import made_up


@pytest.fixture(scope="session")
def study():
    return made_up.study().fit()


@pytest.fixture
def genecase(capsys):
    """Runs a command: `.text` and `.json` expect success, and `.refusal` one message."""

    def not_strict(constant):
        raise AssertionError(f"{constant} is not JSON")

    class Command:
        def text(self, *arguments):
            status = cli.main([str(one) for one in arguments])
            out, errors = capsys.readouterr()
            assert (status, errors) == (0, "")
            return out

        def json(self, *arguments):
            return json.loads(self.text(*arguments, "--json"), parse_constant=not_strict)

        def refusal(self, *arguments):
            status = cli.main([str(one) for one in arguments])
            out, errors = capsys.readouterr()
            assert (status, out, errors.count("\n")) == (2, "", 1)
            return errors

    return Command()
