"""From words to the entry of a vocabulary that they stand for."""
