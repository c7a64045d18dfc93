"""Text to tokens, words, sentences and sections."""
