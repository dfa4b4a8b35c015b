"""How the names of an atlas's sprites and sequences are compared, by its readers and by the cook."""


def folded(name: str) -> bytes:
    """With ASCII letters lowered, and with one sort of slash."""
    return name.encode(errors="surrogatepass").lower().replace(b"\\", b"/")
