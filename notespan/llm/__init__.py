"""Talking to a model behind an OpenAI-compatible endpoint. Nothing here knows notes or guidelines."""
