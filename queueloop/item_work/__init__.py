"""One attempt on one item, from its file or row to its ending. A worker runs it, and so does `testing`."""
