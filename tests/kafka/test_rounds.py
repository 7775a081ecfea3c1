from faust.types import TP
from hypothesis import given
from hypothesis import strategies as st

from adrwatch.streams.kafka.faust_batches.rounds import RECORD_BYTES_A_ROUND, rounds
from adrwatch.streams.kafka.incoming import Incoming

PARTITIONS = [TP("raw", 0), TP("raw", 1), TP("candidates", 0), TP("candidates", 1), TP("adr", 0)]
ENDS = dict.fromkeys(PARTITIONS, 100)
LARGEST = 40_000


@st.composite
def fetches(draw):
    sizes = st.lists(st.integers(0, LARGEST), min_size=1, max_size=10)
    return {
        partition: [Incoming(*partition, offset, 0, None, bytes(size) or None, ()) for offset, size in enumerate(sizes)]
        for partition, sizes in draw(st.dictionaries(st.sampled_from(PARTITIONS), sizes)).items()
    }


@given(fetches())
def test_a_rounds_positions_pass_all_that_is_handled_and_nothing_else(fetched):
    handled = {partition: [] for partition in fetched}
    for batches, positions in rounds(fetched, ENDS, "raw"):
        for topic, batch in batches.items():
            assert batch
            for message in batch:
                handled[topic, message.partition].append(message)
        assert handled == {part: [one for one in fetched[part] if one.offset < positions[part]] for part in fetched}
        work = sum(len(one.value or b"") for topic, batch in batches.items() if topic != "raw" for one in batch)
        assert work < RECORD_BYTES_A_ROUND + LARGEST
    assert (handled, positions) == (fetched, ENDS)


@given(fetches().filter(lambda fetched: TP("raw", 0) in fetched))
def test_raw_posts_do_not_wait_for_the_networks(fetched):
    first, *later = rounds(fetched, ENDS, "raw")
    assert next(iter(first.batches)) == "raw"
    assert not any("raw" in batches for batches, _ in later)
