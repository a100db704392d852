"""What the service refuses past. The file readers and the model file state their own limits."""

MB = 1024 * 1024

HEAD_BYTES = 1 * MB
KEYLESS_BYTES = 16 * 1024
JSON_BYTES = 2 * MB
BATCH_BYTES = 128 * MB
UPLOAD_BYTES = 256 * MB
BYTES_AT_ONCE = 320 * MB
"""Of all large bodies together, and again of what they grow to while they are worked on.
One that doesn't fit waits its turn; it is not refused."""
STALL_S = 30
UNREAD_S = 120
CONNECTIONS = 400
"""Windows watches at most 512 sockets at once. Callers past this number wait their turn."""
UPLOAD_FILES = 5_000
BATCH_ROWS = 50_000
BATCH_VALUES = 16_000_000
BANDS = 20_000
REPEATS = 100
PAGE_ROWS = 1_000
LAB_SAMPLES = 1_000
DISPATCH_SAMPLES = 5_000
CALIBRATION_ROWS = 20_000
WRONG_KEYS_PER_MINUTE = 50
