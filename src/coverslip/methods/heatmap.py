"""What a method's tile scores are. The viewer needs this, and none of torch."""

from typing import Literal, TypeAlias

Heatmap: TypeAlias = Literal["attention", "evidence", "probability"]
"""`Prediction.attention`, or `tile_logits` as parts of a sum, or as answers in their own right."""
