"""A three-way merge of a notebook, by entry. Start at `merge.merge_notebook`."""
