import pytest

from _tools.convert import convert
from _tools.pages import ChapterError
from _tools.repository import find_repository

MADE_UP = "https://github.com/no--such--owner/roclib"


@pytest.fixture
def page_at(write_page):
    def write(url):
        page = write_page("# Title\n\n```{code-cell} ipython3\nimport roclib\n```\n")
        (page.parent / "_config.yml").write_text(f"repository: {{url: '{url}', branch: main}}")
        return page

    return write


def test_without_an_address_nothing_is_added(page_at):
    page = page_at("")
    assert find_repository(page.parent) is None
    assert "colab" not in str(convert(page)).lower()


def test_github_gets_both_buttons(page_at):
    assert find_repository(page_at(f"{MADE_UP}.git").parent).launchers("book/a.ipynb") == {
        "Binder": "https://mybinder.org/v2/gh/no--such--owner/roclib/main"
        "?urlpath=lab/tree/book/a.ipynb",
        "Colab": "https://colab.research.google.com/github/no--such--owner/roclib"
        "/blob/main/book/a.ipynb",
    }


def test_another_host_gets_binder_alone(page_at):
    repository = find_repository(page_at("https://example.org/o/r").parent)
    assert repository.launchers("a.ipynb") == {
        "Binder": "https://mybinder.org/v2/git/https%3A%2F%2Fexample.org%2Fo%2Fr/main"
        "?urlpath=lab/tree/a.ipynb"
    }


@pytest.mark.parametrize("url", ["git@example.org:o/r", "https://example.org"])
def test_a_malformed_address_is_refused(page_at, url):
    with pytest.raises(ChapterError, match="HOST/OWNER/NAME"):
        find_repository(page_at(url).parent)


@pytest.mark.parametrize(("module", "installs"), [("google.colab._shell", 1), ("ipykernel", 0)])
def test_the_first_cell_installs_the_library_on_colab_alone(page_at, module, installs):
    from IPython.core.inputtransformer2 import TransformerManager

    magics = []
    members = {"__module__": module, "run_line_magic": lambda _, *call: magics.append(call)}
    names = {"get_ipython": type("Shell", (), members)}
    exec(TransformerManager().transform_cell(convert(page_at(MADE_UP)).cells[1].source), names)
    commands = [f"{name} {line.format(**names)}" for name, line in magics]
    assert commands == [f'pip install --quiet "roclib[book] @ git+{MADE_UP}@main"'] * installs
