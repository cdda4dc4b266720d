"""From MyST to the Markdown that plain JupyterLab shows."""

import pytest

from _tools.convert import convert
from _tools.format_cells import format_cells
from _tools.pages import ChapterError

CELL = "\n\n```{code-cell} ipython3\npass\n```\n"
OTHER = """\
# The other one

(sec-far)=
## Far away

$$
a = b
$$ (eq-far)

```{code-cell} ipython3
---
mystnb:
  figure: {caption: A line., name: fig-far}
---
pass
```
"""
QUIZ = """\
:::{quiz}
Which?

- [ ] One.

  Too few.
- [x] Two,
  or $2$.

  See {term}`recall`.
- [ ] Three.

  Too many.
:::

"""


@pytest.fixture
def passages(write_page):
    def rewrite(text):
        page = write_page(text + CELL)
        write_page(OTHER, "other", beside=page)
        page.with_name("glossary.md").write_text("# Glossary\n")
        return [cell.source for cell in convert(page).cells[1:] if cell.cell_type == "markdown"]

    return rewrite


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("{cite:t}`three`", "Ash et al. (2001)"),
        ("{cite:p}`two,three`", "(Azé and van Elm, 2002; Ash et al., 2001)"),
        ("{doc}`other`", "[The other one](other.ipynb)"),
        ("[next](other.md)", "[next](other.ipynb)"),
        ("{ref}`there\n<sec-far>`", "[there](other.ipynb#Far-away)"),
        ("{numref}`fig-far`", "Fig. 1 of [The other one](other.ipynb)"),
        ("(here)=\n## Near by\n\n{ref}`here`", "## Near by\n\n[Near by](#Near-by)"),
        ("$$\nx\n$$ (eq-x)\n\n{eq}`eq-x`", "$$\nx \\tag{1}\n$$\n\n(1)"),
        (":::{tip}\n$$\nx\n$$ (eq-x)\n:::", "> **Tip**\n>\n> $$ x \\tag{1} $$"),
        ("{py:func}`~roclib.auc`", "`auc`"),
        (":::{note}\nSee {cite:t}`three`.\n:::", "> **Note**\n>\n> See Ash et al. (2001)."),
        ("```{admonition} Aims\n:class: tip\n\n- one\n```", "> **Aims**\n>\n> - one"),
        ("{term}`recall`", "[recall](glossary.md)"),
        ("{term}`Recalls\n<recall>`", "[Recalls](glossary.md)"),
        ("% a comment\n\nText", "Text"),
    ],
)
def test_myst_becomes_plain(passages, myst, plain):
    assert passages(myst)[0] == plain


@pytest.mark.parametrize(
    "text",
    [
        "`` {role}`x` `` and $\\mathrm{a}$`b`",
        "```python\n{role}`x`\n```",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "1. one\n\n   more\n2. two",
    ],
)
def test_plain_markdown_is_left_alone(passages, text):
    assert passages(text)[0] == text


def test_a_quiz_lists_its_choices_and_folds_each_explanation(passages):
    text = passages(QUIZ + QUIZ)[0]
    assert text.startswith("**Question 1**\n\nWhich?\n\n**A.** One.\n\n**B.** Two, or $2$.\n\n")
    assert "I choose A</summary>\n\n**Not correct.** Too few.\n\n</details>" in text
    assert "I choose B</summary>\n\n**Correct.** See [recall](glossary.md).\n\n</details>" in text
    assert "**Question 2**" in text


def test_numbers_start_with_that_of_the_chapter(write_page):
    page = write_page("$$\nx\n$$ (eq-x)\n\n{numref}`fig-far`" + CELL)
    other = write_page(OTHER, "other", beside=page)
    (page.parents[1] / "_toc.yml").write_text(
        "parts: [{chapters: [file: book/aside]}, {numbered: 1, chapters: [file: book/other]},"
        " {numbered: 1, chapters: [file: book/chapter]}]"
    )
    assert convert(page).cells[1].source.startswith("$$\nx \\tag{2.1}\n$$\n\nFig. 1.1 of")
    assert convert(other).cells[-1].source == "**Fig. 1.1.** A line."


def test_only_cited_works_are_listed(passages):
    references = passages("{cite:t}`three`")[1]
    assert "Trees" in references
    assert "Shrubs" not in references


@pytest.mark.parametrize(
    ("myst", "message"),
    [
        ("{kbd}`x`", "role {kbd}"),
        ("```{margin}\nx\n```", "directive {margin}"),
        ("::::{note}\n:::{margin}\nx\n:::\n::::", "directive {margin}"),
        ("- item\n\n  :::{note}\n  x\n  :::", "cannot hold a directive"),
        ("Text[^a]\n\n[^a]: Aside", "footnotes"),
        (QUIZ.replace("[x]", "[ ]"), "one of them right"),
        (QUIZ.replace("[ ]", "[x]"), "one of them right"),
        (QUIZ.replace("  Too few.\n", ""), "paragraph that explains"),
        ("{eval}`total`", "f-string"),
        ("{cite:t}`nobody`", "nobody"),
        ("{ref}`nowhere`", "nowhere"),
        ("{numref}`eq-far`", "any figure"),
        ("{doc}`missing`", "no page"),
        ("```{code-cell} ipython3\n:tags: [nbval-skip]\n\npass\n```", "unknown cell tag"),
        ("```{code-cell} ipython3\nif x:\n    assert x\n```", "holds an assert"),
        ("```{code-cell} ipython3\n:tags: [claims]\n\nassert x\n```", "holds an assert"),
        ("```{code-cell} ipython3\nclaim(x, 'It is so.')\n```", "cell of its own"),
    ],
)
def test_what_cannot_be_shown_is_an_error(passages, myst, message):
    with pytest.raises(ChapterError, match=message):
        passages(myst)


def test_formatting_touches_only_code_cells(write_page):
    page = write_page("Say x=1.\n\n```{code-cell} ipython3\n:tags: [hide-cell]\n\nx=1\n```\n")
    before = page.read_text()
    format_cells(page)
    assert page.read_text() == before.replace("\nx=1\n", "\nx = 1\n")
