"""Questions asked of tokenizers and their records: how they differ, and what they hold and cost."""
