"""What a guideline compiles to: result types and the JSON Schema of a model's reply."""
