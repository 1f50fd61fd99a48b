"""The model that queueloop runs on this machine when none is named."""
