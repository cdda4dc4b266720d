import re
from pathlib import Path

import roclib
import roclib.study


def test_the_api_page_lists_exactly_the_public_names():
    page = (Path(__file__).parents[1] / "book" / "api.md").read_text("utf-8")
    listed = set(re.findall(r"^\.\. auto(?:class|function):: ([\w.]+)", page, re.M))
    modules = roclib.datasets, roclib.reference, roclib.study, roclib.utils
    of_modules = {
        f"{module.__name__}.{name}"
        for module in modules
        for name in module.__all__
        if getattr(module, name) is not getattr(roclib, name, None)
    }
    assert listed == set(roclib.__all__) - {"datasets"} | of_modules
