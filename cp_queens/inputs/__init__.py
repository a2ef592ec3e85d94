"""Where models come from: queens, model files, board files and typed constraints."""
