import multiprocessing
from array import array
from itertools import pairwise

from django.db import connections

from core.cache import generation
from idgen import next_id

PROCESSES = 3
IDS_EACH = 500_000
ROUNDS = 10


def make_ids(start, path):
    ids = array("q")
    for _ in range(ROUNDS):  # In step, or on a busy machine one could end before another begins.
        start.wait(timeout=30)
        ids.extend(next_id() for _ in range(IDS_EACH // ROUNDS))
    path.write_bytes(ids.tobytes())


def test_forked_processes_make_millions_of_ids_with_no_duplicate(servers, tmp_path):
    next_id()  # The children inherit a lease, which they must not use.
    generation.stop_polling()
    connections.close_all()
    fork = multiprocessing.get_context("fork")
    start = fork.Barrier(PROCESSES + 1)
    *paths, own = (tmp_path / str(number) for number in range(PROCESSES + 1))
    children = [fork.Process(target=make_ids, args=(start, path), daemon=True) for path in paths]
    for child in children:
        child.start()
    make_ids(start, own)
    for child in children:
        child.join(timeout=120)
    assert [child.exitcode for child in children] == [0] * PROCESSES

    runs = [array("q", path.read_bytes()) for path in (*paths, own)]
    assert all(earlier < later for run in runs for earlier, later in pairwise(run))
    assert len(set().union(*runs)) == (PROCESSES + 1) * IDS_EACH
    # Only processes that share milliseconds could have collided.
    assert max(run[0] for run in runs) < min(run[-1] for run in runs)
