"""The whole study on a reader's own table: read it, check it, compare models, and report.

Only the names in `__init__.pyi` are public. Every module and folder below this one is private.
The folders are the stages that a table passes, and each imports only from earlier ones:

    read/       from a file or a DataFrame to named columns of cells
    columns/    from cells to an outcome, groups and typed predictors
    model/      fit, save, load and apply a model
    evaluate/   cross-validation, external validation, confidence intervals and explanations
    report/     text, tables, figures, HTML and JSON

`_messages` and `_notices` serve them all. `_study` runs them for a study, and `_risk_model` for
scoring and validation. `_cli` parses the `roclib` command line, and `_commands` carries it out.
"""

import lazy_loader

# A name is imported when it is first used, so that the command can handle Ctrl-C from its start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
