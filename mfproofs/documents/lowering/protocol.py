"""What the writers of binders and of derivatives ask of the writer of terms, which calls them."""

from typing import Protocol

from mfproofs.documents.formulas.nodes import Node
from mfproofs.documents.lowering.sheet import Sheet
from mfproofs.documents.lowering.values import Value


class Writes(Protocol):
    sheet: Sheet

    def statement(self, node: Node) -> str: ...

    def value(self, node: Node) -> Value: ...

    def scalar(self, node: Node) -> Value: ...

    def opaque(self, node: Node, rank: int | None = None) -> Value: ...
