import gc

from dealhall.base.collector import rare_collections


def test_the_process_has_its_own_setting_back_when_the_last_of_two_runs_ends():
    before, first, second = gc.get_threshold(), rare_collections(), rare_collections()
    gc.set_threshold(700)
    try:
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert gc.get_threshold()[0] > 100_000
        second.__exit__(None, None, None)
        assert gc.get_threshold() == (700, *before[1:])
    finally:
        gc.set_threshold(*before)
