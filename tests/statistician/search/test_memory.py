from jaxcure.kernels import SE, WN, Lin, Per, Sum
from jaxcure.statistician.search.memory import Edit, Memory
from jaxcure.statistician.search.race import Candidate


class Plain:
    class link:
        name = "identity"


def fitted(parent, start, kernel):
    return Candidate(Plain, kernel, origin=(parent, start))


def test_an_edit_carries_its_fitted_terms_to_another_kernel():
    edit = Edit.between(SE() + WN(), SE() * Lin() + WN(), SE(3.0) * Lin() + WN(scale=2.0))
    assert edit.applied(Per() + SE(1.1) + WN()) == Per() + WN() + SE(3.0) * Lin()
    assert edit.applied(Per() + WN()) is None


def test_a_tried_move_is_not_repeated_and_a_runner_up_is_offered_as_fitted():
    parent, memory = SE() + WN(), Memory()
    winner = parent + Lin()
    memory.learn(
        [fitted(parent, winner, winner), fitted(parent, parent + Per(0.2), parent + Per(0.21))]
    )
    assert not memory.is_new(winner, winner + Per(0.2))
    assert memory.is_new(winner, winner + Per(0.4))
    assert memory.is_new(winner, Sum.of([Lin(), WN()]))
    assert set(memory.offers(winner)) == {winner + Per(0.21)}
