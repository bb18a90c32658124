"""A docstring.

def hidden():
"""
LIMITS: dict[str, int] = {
    "a": 1,
}


@dataclass(
    frozen=True,
)
# between decorators
@final
class Lease(Base):
    owner: str
    ttl: int = 30

    def __init__(self, node: str) -> None:
        self.node = node
        text = """
at the margin
"""

    async def renew(
        self, by: int = (1 +
2),
    ) -> str:
        def inner() -> int: return 1
# a comment at the margin
        return f"{by:#x} {self.node!r:'^{by}} {{" \
    "continued"
        # a trailing comment

    def _hide(self) -> None: ...


if True:
    def guarded() -> None:
        pass
