import os

from foldwise.store.cache import DiskCache


def add(cache, key, age=None):
    with cache.adding(key) as path:
        path.write_bytes(bytes(100))
    if age is not None:
        os.utime(cache.path(key), (age, age))


def test_the_copies_used_longest_ago_go_first_but_never_one_in_use(tmp_path):
    cache = DiskCache(tmp_path, most_bytes=250)
    for age, key in enumerate("abc"):
        add(cache, key, age)
    cache.touch("a")
    cache.trim()
    assert [cache.touch(key) for key in "abc"] == [True, False, True]
    add(cache, "d")
    cache.trim()
    assert all(map(cache.touch, "acd"))


def test_a_dead_processs_copies_are_removed_and_a_live_ones_are_kept(tmp_path):
    add(live := DiskCache(tmp_path, 1000), "a")
    (dead := tmp_path / "dead").mkdir()
    (dead / "copy").touch()
    DiskCache(tmp_path, 1000)
    assert live.touch("a") and not dead.exists()
