"""The {quiz} directive: radio buttons, each of which reveals its explanation by CSS alone."""

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from _tools.quiz import read_question


class Quiz(SphinxDirective):
    """One multiple-choice question."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        question, choices = read_question("\n".join(self.content))
        name = f"quiz-{self.env.new_serialno('quiz')}"
        parts = [_html(f'<div class="quiz" role="radiogroup" aria-labelledby="{name}">')]
        parts.append(self._parsed(question, "quiz-question", ids=[name]))
        for choice in choices:
            kind = "right" if choice.is_right else "wrong"
            parts += [
                _html(f'<div class="quiz-choice {kind}"><label><input type="radio" name="{name}">'),
                self._parsed(f"**{choice.letter}.** {choice.text}", "quiz-text"),
                _html('</label><div aria-live="polite">'),
                self._parsed(choice.feedback, "quiz-feedback"),
                _html("</div></div>"),
            ]
        return [*parts, _html("</div>")]

    def _parsed(self, text: str, kind: str, **attributes: list[str]) -> nodes.Node:
        box = nodes.container(classes=[kind], **attributes)
        self.state.nested_parse(StringList(text.splitlines()), self.content_offset, box)
        return box


def _html(text: str) -> nodes.Node:
    return nodes.raw("", text, format="html")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("quiz", Quiz)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
