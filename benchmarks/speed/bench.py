"""The inputs, the broker and the cores that contenders share. Each is made when first needed."""

import bz2
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import ExitStack
from functools import cached_property
from itertools import islice
from pathlib import Path

from tests.broker import COMMAND, Broker, Pipeline
from tests.kafka import posts

ROOT = Path(__file__).resolve().parents[2]
POSTS_A_MEMBER = 2000  # about a minute of Twitter's sample stream, as archives of it are cut


class Bench(ExitStack):
    """A contender gets the last core, or the last two. The broker and this process keep off the last."""

    def __init__(self, options):
        super().__init__()
        self.options, self.posts, self.slow_posts = options, options.posts, min(options.slow_posts, options.posts)
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, self._cores[:-1])
        os.environ |= {"XDG_STATE_HOME": str(self.folder), "OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

    def pinned(self, cores=1):
        return ["taskset", "--cpu-list", ",".join(map(str, self._cores[-cores:]))]

    def command(self, *arguments, cores=1, env=None):
        """Run adrwatch. Returns its wall time, CPU time and peak kilobytes."""
        line, started = [*self.pinned(cores), COMMAND, *map(str, arguments)], time.perf_counter()
        with subprocess.Popen(line, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            log = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, log
        return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss

    def app(self, name, *arguments, env=None):
        """Run one of the `apps`, which time themselves. Returns its figures."""
        line = [*self.pinned(), sys.executable, "-m", f"{__package__}.apps.{name}", *map(str, arguments)]
        done = subprocess.run(line, env=env, cwd=ROOT, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0 and done.stdout, done.stderr[-2000:]
        return json.loads(done.stdout.splitlines()[-1])

    def pipeline(self):
        pipeline = Pipeline(self._broker, self.folder)
        pipeline.create_topics()
        return pipeline

    def backlog(self, copies=1):
        """A new deployment, with the firehose waiting on its raw topic."""
        pipeline = self.pipeline()
        pipeline.run("replay", *[self.firehose] * copies)
        return pipeline

    @cached_property
    def peers_backlog(self):
        return self.backlog().cluster.topic("raw")

    @cached_property
    def _broker(self):
        return self.enter_context(Broker(self.folder / "kafka", java_options=""))

    @cached_property
    def firehose(self):
        return self._generate("firehose.jsonl", "--posts", self.posts)

    @cached_property
    def drug_tweets(self):
        return self._generate("drugs.jsonl", "--posts", self.options.drug_posts, "--drug-share", 1)

    @cached_property
    def one_post(self):
        """It reports a reaction, so it loads every model."""
        return posts.write(self.folder / "one.jsonl", [posts.tweet(1)])

    @cached_property
    def tar(self):
        path = self.folder / "firehose.tar"
        with self.firehose.open("rb") as file, tarfile.open(path, "w") as archive:
            lines = islice(file, self.slow_posts)
            for n, member in enumerate(iter(lambda: b"".join(islice(lines, POSTS_A_MEMBER)), b"")):
                header, packed = tarfile.TarInfo(f"{n:02}.json.bz2"), bz2.compress(member)
                header.size = len(packed)
                archive.addfile(header, io.BytesIO(packed))
        return path

    @cached_property
    def phrases(self):
        rows = (self.options.shared / "corpus/norm.dev.jsonl").read_bytes().splitlines()
        distinct = list(dict.fromkeys(json.loads(row)["text"] for row in rows))
        return posts.write(self.folder / "phrases.txt", distinct[: self.options.phrases])

    @property
    def scanned(self):
        """The file of the records that `scan` makes of the firehose."""
        if not (path := self.output_of(self.firehose)).exists():
            self.command("scan", self.firehose, "-o", path, cores=2)
        return path

    def output_of(self, source):
        return self.folder / f"{source.name}.records"

    def _generate(self, name, *arguments):
        line = [sys.executable, self.options.shared / "tools/firehose.py", "--seed", self.options.seed, *arguments]
        with (self.folder / name).open("wb") as file:
            subprocess.run(list(map(str, line)), stdout=file, check=True)
        return self.folder / name
