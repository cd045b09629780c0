"""What OpenGrok does and refscope cannot. Each is refused by name."""

from refscope.errors import InputError


def no_history(what: str) -> InputError:
    return InputError(f"{what} is not supported: refscope keeps no history")


def unsupported(what: str, instead: str) -> InputError:
    return InputError(f"{what} is not supported; {instead}")
