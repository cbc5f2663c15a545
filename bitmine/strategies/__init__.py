"""The ways to search. Each loads when it is first asked for."""

STRATEGIES = {
    "packed": "bitmine.strategies.packed.strategy:Packed",
    "genmax": "bitmine.strategies.genmax:GenMax",
    "fpstar": "bitmine.strategies.fpstar.strategy:FPStar",
}
