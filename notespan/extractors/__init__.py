"""The engines that find facts in notes."""
