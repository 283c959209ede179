# /// script
# requires-python = ">=3.11"
# dependencies = ["genai-prices==0.4.2", "litellm==1.114.2"]
# ///
"""Writes `table.json`, the built-in prices, from the public tables that are pinned above.

Usage: pipx run sdk/prices/generate.py [DATE]

DATE is the day on which the pinned releases were the latest. The default is today. `docs/prices.md` has the format.
"""

import json
import re
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from genai_prices import types
from genai_prices.data import providers

Row = dict[str, Any]
PROVIDERS = {provider.id: provider for provider in providers}

# The companies that sell their own models, and then Copilot for those that only it has. The first with a name wins.
SELLERS = ["anthropic", "openai", "google", "x-ai", "deepseek", "moonshotai", "zai", "minimax", "mistral"]
SELLERS += ["github-copilot"]
# Google also resells other companies' models, at prices of its own.
OWN_MODELS = {"google": "gemini"}
# These sellers charge the input price for a cache write, unless a model has a price for it.
FREE_CACHE_WRITES = {"openai", "google"}
# No coding agent talks to these models, or they are open models whose price depends on who runs them.
SKIPPED = re.compile(
    "audio|embed|realtime|tts|image|transcribe|live|voice|voxtral|ocr|omni|banana|robotics|moderation|search"
    "|davinci|babbage|curie|^ada|^text-|ft[:-]|:|gpt-oss|-vl-"
)
RATES = {
    "input": "input_mtok",
    "cacheWrite": "cache_write_mtok",
    "cacheWrite1h": "cache_write_1h_mtok",
    "cacheRead": "cache_read_mtok",
    "output": "output_mtok",
    "webSearches": "web_searches_kcount",
}
LITELLM_RATES = {
    "input": "input_cost_per_token",
    "cacheWrite": "cache_creation_input_token_cost",
    "cacheRead": "cache_read_input_token_cost",
    "output": "output_cost_per_token",
}
DATE_SUFFIX = re.compile(r"[-@](20\d{6}|20\d\d-\d\d-\d\d)$")


def key_of(name: str) -> str:
    """Spells a name as the SDK does when it compares names."""
    return name.lower().replace(".", "-")


def start_of(price: types.ConditionalPrice | types.PriceVariant) -> date:
    return price.constraint.start_date if isinstance(price.constraint, types.StartDateConstraint) else date.min


def depends_on_hour(price: types.ConditionalPrice) -> bool:
    return isinstance(price.constraint, types.TimeOfDateConstraint)


def rows_by_size(prices: dict[str, Any], seller: str) -> Iterator[Row]:
    """Gives one row for each size of request that has prices of its own."""
    rates = {name: prices[key] for name, key in RATES.items() if prices.get(key) is not None}
    if "input" not in rates or "output" not in rates:
        return
    if seller in FREE_CACHE_WRITES:
        rates.setdefault("cacheWrite", rates["input"])
    starts = {tier.start for rate in rates.values() if isinstance(rate, types.TieredPrices) for tier in rate.tiers}
    for above in [0, *sorted(starts)]:
        row: Row = {"above": above} if above else {}
        for name, rate in rates.items():
            if isinstance(rate, types.TieredPrices):
                rate = [rate.base, *(tier.price for tier in rate.tiers if tier.start <= above)][-1]
            row[name] = rate
        yield row


def rows_of_period(model: types.ModelInfo, seller: str, start: date, end: date) -> Iterator[Row]:
    """Gives the rows of every tier, for a period in which the standard prices do not change."""
    listed = model.prices if isinstance(model.prices, list) else [types.ConditionalPrice(prices=model.prices)]
    in_force = [price for price in listed if start_of(price) <= start] or listed[:1]
    standard = vars([price for price in in_force if not depends_on_hour(price)][-1].prices)
    # The source cannot say on which days the peak hours apply, so the price outside them is used as a lower bound.
    extra = {"lowerBound": True} if depends_on_hour(in_force[-1]) else {}
    yield from (row | extra for row in rows_by_size(standard, seller))

    variants = model.price_variants or []
    for when in {tuple(variant.when.items()): variant.when for variant in variants}.values():
        # A variant's date is the day on which the source first checked it, so it stands for its whole period.
        dates = [start_of(variant) for variant in variants if variant.when == when and start_of(variant) < end]
        (tier,) = when.values()
        if dates and tier != "default":
            day = max(start, min(dates), date(2020, 1, 1))
            prices = vars(model.get_prices(datetime.combine(day, time(), UTC), when))
            yield from ({"tier": tier} | row for row in rows_by_size(prices, seller))


def rows_of(model: types.ModelInfo, seller: str) -> list[Row]:
    starts = {date.min, *map(start_of, model.prices if isinstance(model.prices, list) else [])}
    # A later date of the same variant is a real change of its price.
    variants = model.price_variants or []
    for variant in variants:
        if any(other.when == variant.when and start_of(other) < start_of(variant) for other in variants):
            starts.add(start_of(variant))
    rows: list[Row] = []
    previous: list[Row] = []
    for start, end in zip(sorted(starts), [*sorted(starts)[1:], date.max], strict=True):
        period = list(rows_of_period(model, seller, start, end))
        if period != previous:
            rows += period if start == date.min else [{"from": start.isoformat()} | row for row in period]
        previous = period
    return rows


def regional_percent(model: types.ModelInfo, rows: list[Row]) -> int | None:
    """How much more a Claude model costs in a fixed region, which Bedrock's two prices for it show."""
    for regional in PROVIDERS["aws"].models:
        name = re.sub(r"(-20\d{6})?(-v\d:0)?$", "", regional.id.removeprefix("regional.anthropic."))
        if regional.id.startswith("regional.") and PROVIDERS["anthropic"].find_model(name) is model:
            prices = vars(regional.get_prices(datetime.now(UTC)))
            standard = [row for row in rows if "tier" not in row and "above" not in row][-1]
            percent = next(rows_by_size(prices, "aws"))["input"] * 100 / standard["input"] - 100
            return int(percent) if percent >= 0 and percent == int(percent) else None
    return None


def literal_names(match: types.MatchLogic) -> Iterator[str]:
    """The names that a match spells out. A prefix counts only as a whole name, so that it fits no later model."""
    if isinstance(match, types.ClauseOr):
        for clause in match.or_:
            yield from literal_names(clause)
    elif isinstance(match, types.ClauseEquals):
        yield match.equals
    elif isinstance(match, types.ClauseStartsWith) and match.starts_with[-1].isalnum():
        yield match.starts_with


def litellm_rates(entry: dict[str, Any]) -> Row:
    return {name: Decimal(entry[key]) * 1_000_000 for name, key in LITELLM_RATES.items() if key in entry}


def other_names(model: types.ModelInfo, seller: str, rows: list[Row], litellm: dict[str, Any]) -> Iterator[str]:
    """A model's other names. A name that only a pattern fits is taken if LiteLLM gives it the same price."""
    yield from literal_names(model.match)
    for name, entry in litellm.items():
        rates = litellm_rates(entry) if model.is_match(name) else {}
        has_same_price = any((row["input"], row["output"]) == (rates.get("input"), rates.get("output")) for row in rows)
        if has_same_price and PROVIDERS[seller].find_model(name) is model:
            yield name


def qwen_models(litellm: dict[str, Any]) -> Iterator[tuple[str, list[Row]]]:
    """Alibaba's prices for its Qwen models, which genai-prices does not have."""
    for name, entry in litellm.items():
        if name.startswith("dashscope/qw") and entry.get("mode") == "chat" and not SKIPPED.search(name):
            rows = []
            for size in entry.get("tiered_pricing", [entry]):
                above = int(size.get("range", [0])[0])
                rows.append(({"above": above} if above else {}) | litellm_rates(size))
            if all("input" in row and "output" in row for row in rows):
                yield name.removeprefix("dashscope/"), rows


def all_models(litellm: dict[str, Any]) -> dict[str, list[Row] | str]:
    """The rows of each model, or for another name of a model, its first name."""
    models: dict[str, list[Row] | str] = {}
    taken: set[str] = set()

    def add(name: str, entry: list[Row] | str) -> None:
        if key_of(name) not in taken:
            taken.add(key_of(name))
            models[name.lower()] = entry

    for seller in SELLERS:
        aliases = []
        for model in PROVIDERS[seller].models:
            is_wanted = model.id.startswith(OWN_MODELS.get(seller, "")) and not SKIPPED.search(model.id.lower())
            if not is_wanted or key_of(model.id) in taken or not (rows := rows_of(model, seller)):
                continue
            if seller == "anthropic" and (percent := regional_percent(model, rows)) is not None:
                rows = [row | {"regionalPercent": percent} for row in rows]
            add(model.id, rows)
            aliases += [(name, model.id.lower()) for name in other_names(model, seller, rows, litellm)]
        # The SDK itself removes a date or a provider from a name. A name such as `grok-latest` moves between models.
        for name, target in sorted(aliases, key=lambda alias: len(alias[0])):
            is_covered = "/" in name or ":" in name or key_of(DATE_SUFFIX.sub("", name)) in taken
            is_moving = name.endswith("-latest") and not re.search(r"\d", name) and name != f"{target}-latest"
            if not (is_covered or is_moving or SKIPPED.search(name)):
                add(name, target)
    for name, rows in qwen_models(litellm):
        add(name, rows)
    return models


def to_json(value: object) -> str:
    def number(price: Decimal) -> int | float:
        return int(price) if price == int(price) else float(price)

    return json.dumps(value, separators=(",", ":"), default=number)


def main() -> None:
    day = date.fromisoformat(sys.argv[1]) if len(sys.argv) > 1 else datetime.now(UTC).date()
    # Importing LiteLLM would download its latest table, so read the file of the pinned release.
    litellm_file = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    models = all_models(json.loads(litellm_file.read_text(), parse_float=Decimal))
    credit = (
        f"genai-prices {version('genai-prices')} (Pydantic Services Inc., MIT licence) and, for Qwen models, "
        f"LiteLLM {version('litellm')} (Berri AI, MIT licence)"
    )
    lines = []
    for name, entry in sorted(models.items()):
        rows = to_json(entry[0] if isinstance(entry, list) and len(entry) == 1 else entry)
        lines.append(f"{to_json(name)}:{rows}".replace("},{", "},\n {"))
    head = f'{{"date":"{day}",\n"credit":{to_json(credit)},\n"models":{{\n'
    Path(__file__).with_name("table.json").write_text(head + ",\n".join(lines) + "\n}}\n", newline="\n")


if __name__ == "__main__":
    main()
