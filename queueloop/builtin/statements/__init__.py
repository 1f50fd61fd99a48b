"""Reading bank statements: CAMT, MT940, OFX, and banks' tables."""
