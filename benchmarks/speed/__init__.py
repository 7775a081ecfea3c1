"""adrwatch's speed, beside that of what a user could assemble instead."""

FIREHOSE_RATE = 5700  # posts a second: Twitter's average in 2013
