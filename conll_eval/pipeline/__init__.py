"""From inputs to examples: pairing, tag decoding, offset conversion and alignment."""
