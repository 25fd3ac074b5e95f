from conformance import Example, broken, either, note, rule

CONTEXTS = [{"free": "0.00"}]


@rule("A stay has a price.", hint="Refuse a free one.")
def not_free(stay, context):
    if stay["price"] == context["free"]:
        yield broken(("price",), "this is free")
    if stay["price"] == "00.00":
        yield either(("price",), "this may be read as free")


@note("A stay is seldom dear.")
def dear(stay):
    if stay["price"] == "9999.99":
        yield broken(("price",), "this is dear")


def fit(draft):
    if draft.get("price") == "0.00":
        draft.set(("price",), "0.01")


def examples(fitted, context):
    stay, context = fitted()
    yield Example("free", {**stay, "price": "0.00"}, context, ("price",), "not-free")
