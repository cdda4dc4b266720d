"""A multiple-choice question: how a chapter writes it, and how a notebook shows it."""

import re
import string
import textwrap
from dataclasses import dataclass

from _tools.pages import ChapterError

RIGHT, WRONG = "Correct.", "Not correct."
_CHOICE = re.compile(r"^- \[([ x])\] ", re.M)


@dataclass(frozen=True)
class Choice:
    """One answer, with the explanation that a student gets for choosing it. Both are MyST."""

    letter: str
    text: str
    is_right: bool
    explanation: str

    @property
    def feedback(self) -> str:
        """The verdict, followed by the explanation."""
        return f"**{RIGHT if self.is_right else WRONG}** {self.explanation}"


def read_question(body: str) -> tuple[str, list[Choice]]:
    """The question and the choices in the body of a {quiz} directive."""
    question, *parts = _CHOICE.split(body)
    choices = []
    for letter, mark, item in zip(string.ascii_uppercase, parts[::2], parts[1::2], strict=False):
        text, _, explanation = item.strip().partition("\n\n")
        explanation = textwrap.dedent(explanation)
        if not explanation:
            raise ChapterError(f"the choice {text!r} needs a paragraph that explains it")
        choices.append(Choice(letter, " ".join(text.split()), mark == "x", explanation))
    if not question.strip() or len(choices) < 3 or sum(c.is_right for c in choices) != 1:
        raise ChapterError(
            f"a {{quiz}} needs a question and three or more choices, one of them right:\n{body}"
        )
    return question.strip(), choices


def as_markdown(body: str, number: int) -> str:
    """The question for a notebook, where a click on a choice unfolds its explanation."""
    question, choices = read_question(body)
    listed = [f"**{choice.letter}.** {choice.text}" for choice in choices]
    folded = [
        f"<details><summary>I choose {choice.letter}</summary>\n\n{choice.feedback}\n\n</details>"
        for choice in choices
    ]
    return "\n\n".join([f"**Question {number}**", question, *listed, *folded])
