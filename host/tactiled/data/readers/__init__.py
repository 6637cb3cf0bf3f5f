"""One module a family of files. Each has `read(source, options)`, which yields Datasets in order."""

#: The most values in one piece of a stream, which bounds its memory.
PIECE_VALUES = 1 << 21
MAX_TAXELS = 512 * 512
