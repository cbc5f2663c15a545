"""The options of `rules`."""

from typing import Annotated, Any, TypedDict

from bitmine.options import Option


class RuleOptions(TypedDict, total=False):
    min_confidence: Annotated[float | str, Option("the least confidence: 0.6 or 60%", "SHARE", 0.0)]
    min_lift: Annotated[float, Option("the least lift", "X", 0.0)]
    antecedent: Annotated[Any, Option("items that the antecedent must hold", "ITEM...")]
    consequent: Annotated[Any, Option("items that the consequent must hold", "ITEM...")]
    antecedent_in: Annotated[Any, Option("the only items that the antecedent may hold", "ITEM...")]
    consequent_in: Annotated[Any, Option("the only items that the consequent may hold", "ITEM...")]
    max_antecedent_len: Annotated[int | None, Option("the most items in the antecedent", "N")]
    max_consequent_len: Annotated[int | None, Option("the most items in the consequent", "N")]
