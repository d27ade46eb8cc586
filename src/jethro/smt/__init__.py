"""Statistical translation: alignment, language model, rules, search and tuning."""
