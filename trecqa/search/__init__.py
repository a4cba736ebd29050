"""Searching documents and sentences. `engine` takes each query through these steps.

Reading it   `interpreting` takes out the `filters` (lexer, fields, conditions), parses the `query` (grammar, exact)
             and checks its `spelling`. `whoosh_query` takes a Whoosh `Query` in the place of a text.
Matching     `tree_matching` and `tag_matching` (patterns, inflections) say what each of the `clauses` matches.
             `scanning` finds exact text.
Scoring      `scoring` adds up words, `feedback`, `concepts` and `meaning`.
Ranking      `retriever` ranks, with `reranking` if asked, and `paging` folds `copies` into one page.
Showing it   `citing` makes the `results`, with `snippets` (passages) and `marks` (stem_finder).
             `concordance` and `exports` give them other forms.

`similarity` takes a whole text as its query.
"""
