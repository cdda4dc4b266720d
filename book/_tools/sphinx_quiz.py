"""The {quiz} directive: radio buttons, each of which reveals its explanation by CSS alone."""

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from _tools.quiz import Choice, read_question


class Quiz(SphinxDirective):
    """One multiple-choice question."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        question, choices = read_question("\n".join(self.content))
        number = self.env.new_serialno("quiz") + 1
        name = f"quiz-question-{number}"
        return [
            _html(
                f'<div class="quiz" role="radiogroup" aria-labelledby="{name}">'
                f'<div id="{name}"><p class="quiz-number">Question {number}</p>'
            ),
            self._parsed(question, "quiz-question"),
            _html("</div>"),
            *(node for choice in choices for node in self._choice(choice, name)),
            _html("</div>"),
        ]

    def _choice(self, choice: Choice, name: str) -> list[nodes.Node]:
        # A label may hold no paragraph.
        text, messages = self.state.inline_text(choice.text, self.lineno)
        return [
            _html(
                f'<div class="quiz-choice {"right" if choice.is_right else "wrong"}"><label>'
                f'<input type="radio" name="{name}" autocomplete="off">'
                f'<strong class="quiz-letter">{choice.letter}.</strong> '
            ),
            nodes.inline("", "", *text, classes=["quiz-text"]),
            _html('</label><div aria-live="polite">'),
            self._parsed(choice.feedback, "quiz-feedback"),
            *messages,
            _html("</div></div>"),
        ]

    def _parsed(self, text: str, kind: str) -> nodes.Node:
        box = nodes.container(classes=[kind])
        self.state.nested_parse(StringList(text.splitlines()), self.content_offset, box)
        return box


def _html(text: str) -> nodes.Node:
    return nodes.raw("", text, format="html")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("quiz", Quiz)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
