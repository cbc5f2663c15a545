"""Write the synthetic shop in datasets/: its order lines and its product tree.

python tools/make_shop.py [FOLDER]
"""

from __future__ import annotations

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

AISLES = {
    ("Produce", "Fruit"): "bananas, apples, lemons, limes, strawberries, avocados",
    ("Produce", "Vegetables"): "tomatoes, onions, carrots, lettuce, potatoes, peppers",
    ("Produce", "Herbs"): "basil, coriander, mint",
    ("Dairy", "Milk and eggs"): "milk, oat milk, eggs, butter, cream",
    ("Dairy", "Cheese"): "cheddar, parmesan, mozzarella",
    ("Bakery", "Bread"): "sourdough, baguette, tortillas, burger buns",
    ("Pantry", "Pasta and rice"): "spaghetti, lasagne sheets, rice",
    ("Pantry", "Baking"): "flour, sugar, chocolate",
    ("Pantry", "Breakfast"): "oats, jam, honey",
    ("Meat", "Fresh meat"): "minced beef, chicken, sausages, bacon",
    ("Drinks", "Hot drinks"): "coffee, tea",
    ("Drinks", "Cold drinks"): "orange juice, soda water, cola",
    ("Drinks", "Beer and wine"): "lager, red wine",
    ("Household", "Cleaning"): "washing-up liquid, sponges, bin bags",
    ("Household", "Outdoor"): "charcoal, candles",
}
MISSIONS = (
    "spaghetti, minced beef, tomatoes, parmesan, red wine",
    "tortillas, chicken, avocados, limes, lager",
    "burger buns, minced beef, cheddar, charcoal, cola",
    "flour, sugar, butter, eggs, chocolate",
    "sourdough, bacon, eggs, orange juice, coffee",
    "oats, milk, bananas, honey",
    "baguette, mozzarella, tomatoes, basil",
    "washing-up liquid, sponges, bin bags",
)
SHOPS = ("Harbour", "Market", "Station")
ORDERS, CUSTOMERS = 1500, 120


def main(folder: Path) -> None:
    draw, till = random.Random(2), random.Random(3)  # what is bought; where, when and for how much
    products = [(name, *aisle) for aisle, names in AISLES.items() for name in names.split(", ")]
    ids = {name: 100 + number for number, (name, *_) in enumerate(products)}
    popularity = [1 / (3 + rank) for rank in draw.sample(range(len(ids)), len(ids))]
    prices = {name: till.randrange(59, 700, 10) for name in ids}
    lines: list[tuple[object, ...]] = [("order_id", "customer_id", "date", "product_id", "shop", "time", "sales")]
    for order in range(ORDERS):
        names = draw.choices(list(ids), popularity, k=draw.randint(1, 4))
        if draw.random() < 0.55:
            names += [name for name in draw.choice(MISSIONS).split(", ") if draw.random() < 0.8]
        key = (10_001 + order, f"C{draw.randrange(CUSTOMERS):03}", date(2026, 1, 1) + timedelta(order // 17))
        [shop] = till.choices(SHOPS, (6 if "charcoal" in names else 1, 1, 4 if "coffee" in names else 1))
        time = f"{key[-1]} {till.randrange(8, 20):02}:{till.randrange(60):02}:00"
        sales = {name: prices[name] * till.choice((1, 1, 1, 2)) / 100 for name in dict.fromkeys(names)}
        lines += [(*key, ids[name], shop, time, f"{value:.2f}") for name, value in sales.items()]
    tree = [("product_id", "title", "department", "aisle"), *((ids[row[0]], *row) for row in products)]
    for name, rows in (("shop-orders.csv", lines), ("shop-products.csv", tree)):
        with open(folder / name, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "datasets")
