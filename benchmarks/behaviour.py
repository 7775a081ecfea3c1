"""How often the installed `adrwatch` is right on each kind of sentence in behaviour.jsonl.

    python benchmarks/behaviour.py [--errors] [--bundle DIR]

The posts are invented and model-labelled, written apart from the training patterns, and never trained on.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from adrwatch.models import Models
from adrwatch.streams import scan

POSTS = Path(__file__).with_suffix(".jsonl")


def is_right(post, record):
    """The verdict is right; so is the drug of each listed reaction; and the treated condition is no reaction."""

    def overlapping(phrase):
        start = record.text.index(phrase)
        return [found for found in record.reactions if found.start < start + len(phrase) and found.end > start]

    listed = post.get("reactions", ())
    tied = all({found.drug for found in overlapping(wanted["text"])} == {wanted["drug"]} for wanted in listed)
    return record.reports_adr == post["adr"] and tied and not ("condition" in post and overlapping(post["condition"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--errors", action="store_true", help="also print the posts that it gets wrong")
    parser.add_argument("--bundle", help="in place of the default one")
    arguments = parser.parse_args()
    posts = map(json.loads, POSTS.read_text(encoding="utf-8").splitlines())
    results = defaultdict(list)
    for post, record in zip(posts, scan(POSTS, keep_all=True, models=Models(arguments.bundle)), strict=True):
        results[post["kind"]].append(right := is_right(post, record))
        if arguments.errors and not right:
            print(post["kind"], record.adr, record.text, [(found.text, found.drug) for found in record.reactions])
    for kind, outcomes in results.items():
        print(f"{kind:20} {sum(outcomes):3} of {len(outcomes)}")


if __name__ == "__main__":
    main()
