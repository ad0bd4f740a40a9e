"""A headset's self-test: a short recording in a scratch study, judged by what it stored."""
