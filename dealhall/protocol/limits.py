"""The stated limits of the wire. The manual lists them, and the hub's welcome repeats them."""

FRAME_BYTES = 8 * 2**20
FRAME_VALUES = 600_000  # Maps, lists, keys and all. Parsed, each takes up to 100 bytes.
TEXT_CHARS = 100_000  # Public text of one seat, at one table, in one turn.
NOTE_CHARS = 1_000_000
RECORD_BYTES = 4 * 2**20
RECORD_VALUES = 500_000
NESTING = 32
SAYS = 100  # By one seat, at one table, in one turn.
FLOOR_REFUSALS = 1000  # Told to one seat in one turn of an open floor.
INTEGER = 2**53  # JavaScript counts exactly up to here.
CAPACITY = 1024
REASON_CHARS = 2_000

STATED = {
    "frame_bytes": FRAME_BYTES,
    "frame_values": FRAME_VALUES,
    "text_chars": TEXT_CHARS,
    "note_chars": NOTE_CHARS,
    "record_bytes": RECORD_BYTES,
    "record_values": RECORD_VALUES,
    "nesting": NESTING,
    "says": SAYS,
}
