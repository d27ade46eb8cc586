"""What the settings of every stage have in common."""

from typing import Annotated, ClassVar

from annotated_types import Ge, Gt, Le, Lt

Positive = Annotated[int, Ge(1)]
PositiveFloat = Annotated[float, Gt(0)]
Rate = Annotated[float, Ge(0), Lt(1)]
Share = Annotated[float, Gt(0), Le(1)]


class Section:
    """Base of the frozen dataclasses that make up a configuration file.

    They are plain dataclasses so that translating never pays for importing a validator.
    """

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}
