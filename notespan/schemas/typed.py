"""Results as instances of the generated types."""

from functools import cache
from importlib import import_module

from notespan.guidelines import BUILT_IN, EventGuideline, Guideline, load_guideline
from notespan.model import AnyResult, Result


def typed_result(result: AnyResult, guideline: Guideline) -> AnyResult:
    """A built-in guideline's result, with each event in its own class. Any other result stays as it is.

    A record needs no change, since its generated types are `TypedDict`s.
    """
    if (
        isinstance(guideline, EventGuideline)
        and guideline.name in BUILT_IN
        and guideline is load_guideline(guideline.name)
    ):
        return _result_type(guideline.name).model_validate(result.model_dump())
    return result


@cache
def _result_type(name: str) -> type[Result]:
    result_type: type[Result] = import_module(f"notespan.schemas.{name.replace('-', '_')}").Result
    return result_type
