"""Next-token targets."""

from ..errors import TokvizError
from ..result import Shown
from ..tokens import Tokenization
from .framing import EOS, frame_side


class Targets(Shown, list[int]):
    """A list of ids that shows each one under the input it is predicted from."""

    _inputs: Tokenization


def targets(tokens: Tokenization) -> Targets:
    if not (eos := frame_side(tokens._encoder, EOS)):
        raise TokvizError(f"{tokens._name} has no EOS token to end the targets with; restrict() adds one.")
    result = Targets([*tokens.ids, eos[-1] + tokens._encoder.shift][1:])
    result._inputs = tokens
    return result
