"""Searching documents and sentences. `engine` takes each query through these steps.

Reading it     interpreting: filters (lexer, fields, conditions), query (grammar, exact), spelling; or whoosh_query
Matching       matching (matches), tag_matching (patterns, inflections), scanning for exact text
Scoring        scoring: feedback, concepts, meaning
Ranking        retrieval, reranking, paging (copies)
Showing it     hits (results): snippets, passages, marks (stem_finder), concordance; exports

`similarity` takes a whole text as its query, and `passages` also retrieves for `ask`.
"""
