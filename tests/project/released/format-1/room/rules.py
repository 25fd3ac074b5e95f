from conformance import broken, rule


@rule("No room is called b.")
def not_b(room):
    if room["name"] == "b":
        yield broken(("name",), "this name is reserved")
