"""Tell a student whether an answer is right, without giving it away."""

import copy
import dataclasses
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr
from typing import Any

import numpy as np

NOT_TRIED = "Not tried yet."
RIGHT = "Right."
NOT_YET = "Not yet."

Checker = Callable[[Any], None]


def value_checker(
    expected: Any, *, hint: str, mistakes: Mapping[str, Any] | None = None, tolerance: float = 1e-6
) -> Checker:
    """A function that prints a verdict on a value. ``None`` or ``...`` counts as not tried.

    Parameters
    ----------
    expected : number, text, array, or a tuple, list, dict or dataclass of these
        The right answer.
    hint : str
        What to say of a wrong answer.
    mistakes : dict, optional
        More particular hints, each with the wrong answer that earns it.
    tolerance : float, default 1e-6
        How far each number may lie from the right one.
    """
    expected, mistakes = copy.deepcopy((expected, dict(mistakes or {})))
    _refuse_right_mistakes(expected, mistakes, tolerance)

    def check(answer: Any) -> None:
        print(
            NOT_TRIED if _is_blank(answer) else _judge(answer, expected, hint, mistakes, tolerance)
        )

    return check


def function_checker(
    reference: Callable[..., Any],
    cases: Sequence[tuple[Any, ...]],
    *,
    hint: str,
    mistakes: Mapping[str, Callable[..., Any]] | None = None,
    tolerance: float = 1e-6,
) -> Checker:
    """A function that prints a verdict on a function. One that returns nothing is not tried.

    Parameters
    ----------
    reference : callable
        Gives the right answers, which may be of any kind that `value_checker` takes.
    cases : list of tuple
        The arguments of each call. They must not all have the same answer.
    hint : str
        What to say of a wrong function.
    mistakes : dict, optional
        More particular hints, each with the wrong function that earns it.
    tolerance : float, default 1e-6
        How far each number may lie from the right one.
    """
    cases = copy.deepcopy(list(cases))
    if not all(isinstance(case, tuple) for case in cases):
        raise ValueError("each case must be a tuple of arguments, as in [(1,), (2,)]")

    def answers_of(function: Callable[..., Any]) -> list[Any]:
        # Copies, or a function that sorts its argument in place would alter the later checks.
        return [function(*copy.deepcopy(case)) for case in cases]

    expected = answers_of(reference)
    if all(_agree(other, expected[0], tolerance) for other in expected):
        raise ValueError("the cases need different answers, or a constant would pass")
    wrong = {text: answers_of(function) for text, function in (mistakes or {}).items()}
    _refuse_right_mistakes(expected, wrong, tolerance)

    def verdict(function: Any) -> str:
        if _is_blank(function):
            return NOT_TRIED
        if not callable(function):
            return f"{NOT_YET} Pass the function itself, without calling it."
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
                answers = answers_of(function)
        except NotImplementedError:
            return NOT_TRIED
        except (Exception, SystemExit) as error:
            return f"{NOT_YET} Your function raised {type(error).__name__}: {error}\nHint: {hint}"
        if all(map(_is_blank, answers)):
            return f"{NOT_TRIED} The function returns nothing."
        return _judge(answers, expected, hint, wrong, tolerance)

    return lambda function: print(verdict(function))


def _judge(
    answer: Any, expected: Any, hint: str, mistakes: Mapping[str, Any], tolerance: float
) -> str:
    if _agree(answer, expected, tolerance):
        return RIGHT
    earned = (text for text, wrong in mistakes.items() if _agree(answer, wrong, tolerance))
    return f"{NOT_YET}\nHint: {next(earned, hint)}"


def _refuse_right_mistakes(expected: Any, mistakes: Mapping[str, Any], tolerance: float) -> None:
    if not _agree(expected, expected, tolerance):
        raise ValueError("the right answer must be made of text and numbers, and hold no NaN")
    for text, wrong in mistakes.items():
        if _agree(wrong, expected, tolerance):
            raise ValueError(f"this check cannot tell the right answer from the mistake {text!r}")


def _is_blank(answer: Any) -> bool:
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, tuple | list) and answer:
        return all(map(_is_blank, answer))
    return answer is None or answer is Ellipsis


def _agree(answer: Any, expected: Any, tolerance: float) -> bool:
    """Part by part, so that nothing is broadcast and no ``__eq__`` of the answer's is asked."""
    answer, expected = _plain(answer), _plain(expected)
    if isinstance(expected, str):
        return isinstance(answer, str) and answer.strip().lower() == expected.strip().lower()
    if isinstance(expected, dict):
        same_keys = isinstance(answer, dict) and answer.keys() == expected.keys()
        return same_keys and all(_agree(answer[k], expected[k], tolerance) for k in expected)
    if isinstance(expected, list):
        same_length = isinstance(answer, list) and len(answer) == len(expected)
        return same_length and all(
            _agree(part, right, tolerance) for part, right in zip(answer, expected, strict=True)
        )
    if isinstance(answer, float) and isinstance(expected, float):
        return answer == expected or abs(answer - expected) <= tolerance
    return False


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    if hasattr(value, "__array__") and not isinstance(value, type):
        value = np.asarray(value).tolist()
    if isinstance(value, tuple | range):
        return list(value)
    try:
        return float(value) if hasattr(value, "__float__") else value
    except (TypeError, OverflowError):
        return value
