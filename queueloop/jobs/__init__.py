"""The job file, the spec that a batch stores, and running a job's own code."""
