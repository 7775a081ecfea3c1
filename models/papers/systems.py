"""Each system as a list of parts. A part's fields are its settings, and their defaults are the paper's."""

from dataclasses import dataclass

from adrwatch.models.papers.hitsz.training import Bert
from adrwatch.models.papers.uknlp.characters import Characters
from adrwatch.models.papers.uknlp.cnn import Cnn
from adrwatch.models.papers.uknlp.linear import Linear

Part = Bert | Characters | Cnn | Linear


@dataclass(frozen=True)
class Design:
    parts: list[Part]
    vote: bool = False


_LINEAR, _CNN = Linear(name="uknlp-linear"), Cnn(name="uknlp-cnn", maps=300)
_STRATEGY_1 = Bert(name="bert-strategy1", second_segment="effects", rate=1e-5)
_STRATEGY_2 = Bert(name="bert-strategy2", second_segment="effects", rate=1e-5, graph=True)

SYSTEMS = {
    "uknlp-linear": Design([_LINEAR]),
    "uknlp-cnn": Design([_CNN]),
    "uknlp-cnn-att": Design([Cnn(name="uknlp-cnn-att", maps=400, attends=True)]),
    "uknlp-ensemble": Design([_LINEAR, _CNN]),
    "char-lstm": Design([Characters(name="char-lstm", rate=0.01)]),
    "char-cnn": Design([Characters(name="char-cnn", rate=0.002, convolves=True)]),
    "bert": Design([Bert(name="bert")]),
    "bert-med": Design([Bert(name="bert-med", second_segment="names")]),
    "bert-strategy1": Design([_STRATEGY_1]),
    "bert-strategy2": Design([_STRATEGY_2]),
    "bert-merged": Design([_STRATEGY_1, _STRATEGY_2], vote=True),
}
