"""model.json: everything that scoring needs, as plain JSON. Every release must read version 1."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roclib.study._messages import Notice, WarningKind
from roclib.study.columns._rules import ColumnRule, rules_from_json, rules_to_json
from roclib.study.model._ranges import CategoricalSummary, NumericSummary, Summary
from roclib.study.model._scorer import MODEL_NAMES, Calibrator, Feature, Scorer

FORMAT, FORMAT_VERSION = "roclib-model", 2
_LARGEST_WEIGHT = 1e100  # Far above any fitted one, and too small to overflow a score.


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingRecord:
    """What version 2 keeps of the study. It holds summaries, and no patient's row."""

    rows: int
    events: int
    auc: float  # cross-validated
    auc_interval: tuple[float, ...]
    columns: dict[str, Summary]


@dataclass(frozen=True, eq=False, kw_only=True)
class SavedModel:
    kind: str
    target: str
    positive: str
    rules: tuple[ColumnRule, ...]
    scorer: Scorer
    calibrator: Calibrator
    threshold: float
    training: TrainingRecord | None = None  # None in version 1
    notices: tuple[Notice, ...] = ()


def to_json(model: SavedModel) -> str:
    """Floats are written in full, so that the file scores exactly as the model does."""
    layers = [nodes for nodes in (model.scorer.hidden, model.scorer.output) if nodes is not None]
    stored = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION if model.training else 1,
        "model": model.kind,
        "target": model.target,
        "positive": model.positive,
        "columns": rules_to_json(model.rules),
        "features": [_feature_to_json(feature, model.rules) for feature in model.scorer.features],
        "layers": [{"weights": n[:, :-1].tolist(), "biases": n[:, -1].tolist()} for n in layers],
        "calibrator": {"slope": model.calibrator.slope, "offset": model.calibrator.offset},
        "threshold": model.threshold,
    }
    if model.training:
        stored["training"] = asdict(model.training)
        stored["warnings"] = [
            {key: getattr(notice, key) for key in ("column", "kind", "message", "suggests_group")}
            for notice in model.notices
        ]
    return json.dumps(stored, indent=2, allow_nan=False) + "\n"


def _feature_to_json(feature: Feature, rules: Sequence[ColumnRule]) -> dict[str, object]:
    rule = rules[feature.column]
    stored: dict[str, object] = {"column": rule.name, "kind": feature.kind}
    if feature.kind == "level":
        stored["level"] = rule.levels[feature.level]
    if feature.kind != "missing":
        stored["fill"] = feature.fill
    if feature.cut is not None:
        stored["cut"] = feature.cut
    return stored | {"centre": feature.centre, "scale": feature.scale}


def from_json(content: bytes, name: str) -> SavedModel:
    """The inverse of `to_json`. Anything else raises a ValueError that calls the file `name`."""
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError):
        if FORMAT.encode() in content[:200]:
            raise ValueError(f"{name} is damaged: it is cut short, or is not valid JSON.") from None
        stored = None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ValueError(f"{name} is not a model.json written by 'roclib study'.")
    version = stored.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise ValueError(
            f"{name} has format_version {version}, but this roclib reads only up to "
            f"{FORMAT_VERSION}. Upgrade roclib."
        )
    try:
        return _model(stored)
    except ValueError as error:
        raise ValueError(f"{name} is damaged. {error}") from None


def _model(stored: dict[str, Any]) -> SavedModel:
    if (version := _field(stored, "format_version", int)) < 1:
        raise ValueError("Its 'format_version' must be at least 1.")
    if (kind := _field(stored, "model", str)) not in MODEL_NAMES:
        raise ValueError(f"Its 'model' must be one of {', '.join(MODEL_NAMES)}.")
    rules = rules_from_json(stored.get("columns"))
    features = tuple(_feature(entry, rules) for entry in _field(stored, "features", list))
    layers: list[NDArray] = []
    for entry in _field(stored, "layers", list):
        layers.append(_layer(entry, len(layers[-1]) if layers else len(features)))
    if len(layers) != (2 if kind == "mlp" and features else 1) or len(layers[-1]) != 1:
        raise ValueError(f"Its 'layers' are not those of a {kind!r} model.")
    sigmoid = _field(stored, "calibrator", dict)
    return SavedModel(
        kind=kind,
        target=_field(stored, "target", str),
        positive=_field(stored, "positive", str),
        rules=rules,
        scorer=Scorer(features, layers[0] if len(layers) == 2 else None, layers[-1]),
        calibrator=Calibrator(
            *(_number(sigmoid.get(key), key, _LARGEST_WEIGHT) for key in ("slope", "offset"))
        ),
        threshold=_number(stored.get("threshold"), "threshold"),
        training=_training(_field(stored, "training", dict), rules) if version > 1 else None,
        notices=tuple(map(_notice, _field(stored, "warnings", list))) if version > 1 else (),
    )


def _training(stored: dict[str, Any], rules: Sequence[ColumnRule]) -> TrainingRecord:
    columns = _field(stored, "columns", dict)
    return TrainingRecord(
        rows=_field(stored, "rows", int),
        events=_field(stored, "events", int),
        auc=_number(stored.get("auc"), "auc", 1),
        auc_interval=_ascending(stored, "auc_interval", 2),
        columns={rule.name: _summary(_field(columns, rule.name, dict), rule) for rule in rules},
    )


def _summary(stored: dict[str, Any], rule: ColumnRule) -> Summary:
    missing = _number(stored.get("missing_fraction"), "missing_fraction", 1)
    if rule.kind == "categorical":
        fractions = _field(stored, "level_fractions", dict)
        levels = {key: _number(fractions.get(key), "level_fractions", 1) for key in rule.levels}
        return CategoricalSummary(missing_fraction=missing, level_fractions=levels)
    usual, quartiles = _ascending(stored, "usual_range", 2), _ascending(stored, "quartiles", 3)
    if quartiles[0] < usual[0] or quartiles[-1] > usual[1]:
        raise ValueError(f"The 'quartiles' of {rule.name!r} must lie within its 'usual_range'.")
    return NumericSummary(
        missing_fraction=missing,
        range=_ascending(stored, "range", 2),
        usual_range=usual,
        mean=_number(stored.get("mean"), "mean"),
        sd=_number(stored.get("sd"), "sd"),
        quartiles=quartiles,
    )


def _notice(stored: Any) -> Notice:
    if (kind := _field(stored, "kind", str)) not in list(WarningKind):
        raise ValueError(f"It has an unknown warning, {kind!r}, which a newer roclib may know.")
    column = None if stored.get("column", "") is None else _field(stored, "column", str)
    message, repeats = _field(stored, "message", str), _field(stored, "suggests_group", bool)
    return Notice(column, WarningKind(kind), message, suggests_group=repeats)


def _ascending(stored: object, key: str, count: int) -> tuple[float, ...]:
    numbers = [_number(value, key) for value in _field(stored, key, list)]
    if len(numbers) != count or numbers != sorted(numbers):
        raise ValueError(f"Its {key!r} must hold {count} numbers in ascending order.")
    return tuple(numbers)


def _feature(stored: object, rules: Sequence[ColumnRule]) -> Feature:
    name, kind = _field(stored, "column", str), _field(stored, "kind", str)
    assert isinstance(stored, dict)
    column = next((index for index, rule in enumerate(rules) if rule.name == name), None)
    if column is None:
        raise ValueError(f"A feature uses the column {name!r}, which is not among its 'columns'.")
    rule = rules[column]
    centre, scale = _number(stored.get("centre"), "centre"), _number(stored.get("scale"), "scale")
    if scale <= 0:
        raise ValueError(f"The 'scale' of {name!r} must be above 0.")
    cut = _number(stored["cut"], "cut") if "cut" in stored else None
    if kind == "missing":
        return Feature(column, "missing", centre, scale, cut=cut)
    fill = _number(stored.get("fill"), "fill")
    if kind == "number" and rule.kind == "numeric":
        return Feature(column, "number", centre, scale, fill, cut=cut)
    if kind == "level" and stored.get("level") in rule.levels:
        level = rule.levels.index(stored["level"])
        return Feature(column, "level", centre, scale, fill, level, cut)
    raise ValueError(f"A feature of {name!r} does not match that column's kind or levels.")


def _layer(stored: object, inputs: int) -> NDArray[np.float64]:
    weights, biases = _field(stored, "weights", list), _field(stored, "biases", list)
    shaped = all(isinstance(node, list) and len(node) == inputs for node in weights)
    if not (weights and shaped and len(weights) == len(biases)):
        raise ValueError(f"Each node of a layer must have {inputs} weights and a bias.")
    return np.array(
        [
            [_number(weight, "weights", _LARGEST_WEIGHT) for weight in (*node, bias)]
            for node, bias in zip(weights, biases, strict=True)
        ]
    )


def _field(stored: object, key: str, kind: type) -> Any:
    if not isinstance(stored, dict) or type(stored.get(key)) is not kind:
        raise ValueError(f"Its {key!r} is missing, or of the wrong type.")
    return stored[key]


def _number(value: Any, key: str, largest: float = sys.float_info.max) -> float:
    if type(value) not in (int, float) or not abs(value) <= largest:
        raise ValueError(f"A number in its {key!r} is missing, too large or not a number.")
    return float(value)
