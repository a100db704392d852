"""What a campaign predicts."""

from typing import Literal

Kind = Literal["spectrum", "sonar"]
