"""Rewrite MyST as the Markdown that plain JupyterLab can show.

To allow a new construct, add a case to `_block`, `_directive` or `_role`.
"""

import re
from pathlib import Path

from markdown_it.token import Token

from _tools import quiz
from _tools.checks import placeholder
from _tools.citations import Citations
from _tools.labels import address, find_target, title
from _tools.pages import ChapterError, directive, find_page, parse

ADMONITIONS = {
    "note": "Note",
    "tip": "Tip",
    "important": "Important",
    "warning": "Warning",
    "seealso": "See also",
}

# The parser gives no positions within a line. Code and maths are matched only to be skipped.
INLINE = re.compile(
    r"""
      \{(?P<role>[\w:+-]+)\}(?P<ticks>`+)(?P<content>.+?)(?P=ticks)
    | (?P<code>`+).+?(?P=code)
    | \\.
    | \$\$.+?\$\$
    | \$[^$]+\$
    | \[(?P<text>[^\[\]]*)\]\((?P<page>[\w-]+)\.md\)
    | (?P<footnote>\[\^[\w-]+\])
    """,
    re.VERBOSE | re.DOTALL,
)
_TEXT_AND_TARGET = re.compile(r"(?P<text>.+?)\s*<(?P<target>[^<>]+)>")


def role_content(found: re.Match[str]) -> str:
    """What stands between the backticks of a role that `INLINE` has matched."""
    return found["content"].replace("\n", " ").strip()


def _on_one_line(span: str) -> str:
    return span.replace("\n", " ") if span.startswith("$") else span


class PlainMarkdown:
    """Rewrites the passages of one page, and remembers what they cite."""

    def __init__(self, page: Path) -> None:
        self.page = page
        self.citations = Citations(page.parent)
        self._questions = 0

    def rewrite(self, passage: str) -> str:
        """The passage in plain Markdown, with a placeholder for each {eval}."""
        lines = passage.splitlines()
        blocks = []
        for token in parse(passage):
            if token.level > 0 and (directive(token) or token.type == "math_block_label"):
                raise ChapterError("a list or quotation cannot hold a directive or a label")
            if token.level == 0 and token.map:
                blocks.append(self._block(token, "\n".join(lines[slice(*token.map)]).rstrip()))
        return "\n\n".join(filter(None, blocks))

    def _block(self, token: Token, source: str) -> str:
        if found := directive(token):
            return self._directive(found.name, found.argument, found.body)
        match token.type:
            case "myst_target" | "myst_line_comment":
                return ""
            case "fence" | "code_block" | "math_block":
                return source
            case "math_block_label":
                number = find_target(token.info, self.page).text
                return f"$$\n{token.content.strip()} \\tag{{{number}}}\n$$"
            case _:
                return INLINE.sub(self._inline, source)

    def _directive(self, name: str, argument: str, body: str) -> str:
        if name == "quiz":
            self._questions += 1
            return self.rewrite(quiz.as_markdown(body, self._questions))
        if name == "admonition":
            heading = self.rewrite(argument)
        elif name in ADMONITIONS:
            heading, body = ADMONITIONS[name], f"{argument}\n{body}"
        else:
            raise ChapterError(f"the directive {{{name}}} has no plain Markdown form")
        box = f"**{heading}**\n\n{self.rewrite(body)}"
        # JupyterLab would set the ">" of each further line of a formula as a greater-than sign.
        box = INLINE.sub(lambda found: _on_one_line(found[0]), box)
        return "\n".join(f"> {line}".rstrip() for line in box.splitlines())

    def _inline(self, found: re.Match[str]) -> str:
        if found["role"]:
            return self._role(found["role"], role_content(found))
        if found["page"]:
            return self._link_to_page(found["page"], INLINE.sub(self._inline, found["text"]))
        if found["footnote"]:
            raise ChapterError("JupyterLab cannot show footnotes")
        return found[0]

    def _role(self, name: str, content: str) -> str:
        explicit = _TEXT_AND_TARGET.fullmatch(content)
        text, target = (explicit["text"], explicit["target"]) if explicit else ("", content)
        match name:
            case "eval":
                return placeholder(content)
            case "cite:t":
                return self.citations.textual(content)
            case "cite:p":
                return self.citations.parenthetical(content)
            case "doc":
                return self._link_to_page(target, text)
            case "ref":
                return self._link_to_section(target, text)
            case "numref" if find_target(content, self.page).kind == "exercise":
                return self._number(content, "exercise", "Exercise {}")
            case "numref":
                return self._number(content, "figure", "Fig. {}")
            case "eq":
                return self._number(content, "equation", "({})")
            case "term":
                return self._link_to_page("glossary", text or target)
            case "py:func" | "py:class" | "py:meth":
                return f"`{text or (target.split('.')[-1] if target[0] == '~' else target)}`"
            case _:
                raise ChapterError(f"the role {{{name}}} has no plain Markdown form")

    def _link_to_page(self, name: str, text: str) -> str:
        page = find_page(name, self.page.parent)
        return f"[{text or title(page)}]({address(page)})"

    def _link_to_section(self, label: str, text: str) -> str:
        target = find_target(label, self.page)
        if target.kind != "section":
            raise ChapterError(f"{{ref}} is for sections, and {label!r} is not one")
        file = "" if target.page == self.page else address(target.page)
        return f"[{text or target.text}]({file}#{target.text.replace(' ', '-')})"

    def _number(self, label: str, kind: str, form: str) -> str:
        target = find_target(label, self.page)
        if target.kind != kind:
            raise ChapterError(f"{label!r} is not the label of any {kind}")
        number = form.format(target.text)
        if target.page == self.page:
            return number
        return f"{number} of {self._link_to_page(target.page.name, '')}"
