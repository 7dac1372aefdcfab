"""Speed, memory and interval coverage. Run `python -m benchmarks --help`."""
