"""MongoDB's extended JSON, in which `{"$numberLong": "7"}` stands for 7."""

from decimal import Decimal
from typing import Any, Final

from streamlin.formats.values import Conversion, instant, not_finite

_INTEGERS: Final = ("$numberInt", "$numberLong")


def _number(text: Any) -> object:
    number = Decimal(text)
    return number if number.is_finite() else not_finite(number)


def _date(value: Any) -> object:
    """Relaxed mode writes ISO 8601 text, strict mode milliseconds, and canonical mode a long."""
    if isinstance(value, str):
        return value
    return instant(int(value["$numberLong"] if isinstance(value, dict) else value), 1000)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("it is not text")
    return value


_WRAPPERS: Final[dict[str, Conversion]] = {
    **dict.fromkeys(_INTEGERS, int),
    **dict.fromkeys(("$numberDouble", "$numberDecimal"), _number),
    **dict.fromkeys(("$oid", "$uuid", "$symbol"), _text),
    "$date": _date,
    "$timestamp": lambda value: instant(int(value["t"]), 1),
    "$binary": lambda value: _text(value["base64"] if isinstance(value, dict) else value),
    "$undefined": lambda _: None,
}


def wrapper_name(value: dict[str, Any]) -> str | None:
    """The key that makes this object one of MongoDB's typed values, if it is one."""
    if len(value) == 1 and (name := next(iter(value))) in _WRAPPERS:
        return name
    return "$binary" if value.keys() == {"$binary", "$type"} else None


def unwrap(value: dict[str, Any], name: str) -> object:
    """The plain value, or the object itself if it only looks like one of MongoDB's."""
    try:
        return _WRAPPERS[name](value[name])
    except ValueError, TypeError, KeyError, ArithmeticError:
        return value
