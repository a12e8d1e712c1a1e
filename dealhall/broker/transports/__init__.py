"""One module for each way of carrying frames."""

from dealhall.protocol import limits

# A frame a little over the limit is read, so that its sender can be told. A far larger one is cut off.
CUT_OFF_BYTES = 2 * limits.FRAME_BYTES

# A reader this far behind is disconnected. It loses nothing: it says hello again and is caught up.
BACKLOG_BYTES = 8 * limits.FRAME_BYTES
