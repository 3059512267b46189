"""Which instances of a mesh are sure to read alike, so that one can stand for them all."""

from typing import Any

from nexttan.io.scenes.usd._materials import shared_path

_HANDED_DOWN = ("primvars:", "material:binding")


class StandIns:
    """Instances differ only in the primvars and the bindings that come from above them."""

    def __init__(self) -> None:
        self._firsts: dict[object, Any] = {}
        self._contexts: dict[Any, object] = {}

    def of(self, prim: Any) -> Any:
        """The first mesh that was asked about and is like this one."""
        if not prim.IsInstanceProxy() or (context := self._context(prim.GetParent())) is None:
            return prim
        return self._firsts.setdefault((context, shared_path(prim)), prim)

    def _context(self, prim: Any) -> object:
        """Equal for prims that hand down the same. None if a collection may tell them apart."""
        trail = []
        while prim not in self._contexts and not prim.IsPseudoRoot():
            trail.append(prim)
            prim = prim.GetParent()
        context = self._contexts.get(prim, prim)
        for step in reversed(trail):
            names = [n for n in step.GetAuthoredPropertyNames() if n.startswith(_HANDED_DOWN)]
            if context is None or any(":collection" in name for name in names):
                context = None
            elif names:
                context = context, shared_path(step)
            self._contexts[step] = context
        return context
