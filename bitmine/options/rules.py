"""The options of `rules`."""

from typing import Annotated, TypedDict

from bitmine.options import Names, Option


class RuleOptions(TypedDict, total=False):
    min_confidence: Annotated[float | str, Option("the least confidence: 0.6 or 60%", "SHARE", 0.0)]
    min_lift: Annotated[float, Option("the least lift", "X", 0.0)]
    antecedent: Annotated[Names, Option("items that the antecedent must hold", "ITEM...")]
    consequent: Annotated[Names, Option("items that the consequent must hold", "ITEM...")]
    antecedent_in: Annotated[Names, Option("the only items that the antecedent may hold", "ITEM...")]
    consequent_in: Annotated[Names, Option("the only items that the consequent may hold", "ITEM...")]
    max_antecedent_len: Annotated[int | None, Option("the most items in the antecedent", "N")]
    max_consequent_len: Annotated[int | None, Option("the most items in the consequent", "N")]
    min_improvement: Annotated[float | str | None, Option("the least confidence gained over any simpler rule", "SHARE")]
    max_p_value: Annotated[float | str | None, Option("the highest p-value of Fisher's exact test", "SHARE")]
    k: Annotated[int | None, Option("only the best k rules (in a shell, with target diverse and no by: k sets)", "N")]
    by: Annotated[str, Option("what to rank by: count, or a measure such as lift or p_value", "MEASURE", "confidence")]
    timeout: Annotated[float | None, Option("stop after this many seconds, with what was found", "SECONDS")]
